from ..model.iris import OSTEND as OSTEND
from ..model.iris import OWL as OWL
from ..model.iris import RDFS as RDFS
from ..model.iris import TYPE as TYPE

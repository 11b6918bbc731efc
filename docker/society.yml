# A society on a Prosody server. See docs/compose.md.
#
# The five Conference ontologies, each a member in a container of its own:
#   OSTEND_DATA=$PWD/data docker compose -f docker/society.yml up
# Any society's file, with all its agents in one container:
#   SOCIETY_FOLDER=$PWD/mine SOCIETY=zoo.toml docker compose -f docker/society.yml up
name: ostend-society

include:
  - society-members${SOCIETY:+-in-one}.yml

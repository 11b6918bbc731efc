import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest

from ostend.base.errors import InputError
from ostend.base.files import read_bytes, read_text
from ostend.ontologies.knowledge_base import load
from support.graphs import PREFIXES, instances


def zipped(content, *others):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.mkdir("data")
        for name in ("data/kb.ttl", "__MACOSX/data/._kb.ttl", *others):
            archive.writestr(name, content)
    return stream.getvalue()


def tarred():
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("kb.ttl"))
    return stream.getvalue()


def xz(content):
    return lzma.compress(content, preset=0)


each_kind = pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, xz, zipped])


@each_kind
def test_ontologies_and_text_may_be_compressed(tmp_path, compress):
    (path := tmp_path / "kb").write_bytes(compress(f"\ufeff{PREFIXES}:zoë a :A .\r\n".encode()))
    assert instances(load(path), "A") == "zoë"
    assert read_text(path) == f"{PREFIXES}:zoë a :A .\n"


@each_kind
def test_a_cut_file_and_a_bomb_are_refused(tmp_path, compress):
    (path := tmp_path / "kb").write_bytes(compress(PREFIXES.encode())[:-30])
    with pytest.raises(InputError, match=r"cannot read .* as (gzip|bzip2|xz|zip)"):
        read_bytes(path)
    path.write_bytes(compress(b" " * 3 * 2**20))
    with pytest.raises(InputError, match="expands past the limit of 2 MiB"):
        read_bytes(path, 2 * 2**20)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped(b"x", "other.ttl"), "holds 2 files"),
        (zipped(b"x", "[Content_Types].xml"), "office document"),
        (tarred(), "tar archive"),
        (gzip.compress(gzip.compress(b"x")), "inside an archive"),
        (b"\x28\xb5\x2f\xfd\0", "Zstandard"),
        (b"$HDT\x01", "HDT"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b'<?xml version="1.0"?>\n<a href="x?y=1&z=2"/>', "line 2 has a bare &"),
        (b'<?xml version="1.0"?>\n<a>salt & pepper</a>', "line 2 has a bare &"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(tmp_path, content, message):
    (path := tmp_path / "kb.ttl").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load(path)

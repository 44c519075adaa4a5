"""Logs in a bucket, on an S3 server of the tests' own. All keys are made up."""

import gzip
import io
import json
import secrets
import sys
import zipfile
from pathlib import Path

import boto3
import pytest
import s3fs
from chat_logs import chats_with_errors
from helpers import QUICK, planted
from moto.server import ThreadedMotoServer

import dialexp
from dialexp import DialexpError, Result
from dialexp.io import sources

SECRET = secrets.token_urlsafe(30)


@pytest.fixture(scope="module")
def address():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture
def put(address, monkeypatch):
    """Puts a file into the bucket `logs`, and the same into the folder of that name."""
    settings = {"ENDPOINT_URL": address, "ACCESS_KEY_ID": "madeup", "SECRET_ACCESS_KEY": SECRET}
    for name, value in (settings | {"EC2_METADATA_DISABLED": "true", "DEFAULT_REGION": "us-east-1"}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    s3fs.S3FileSystem.clear_instance_cache()
    client = boto3.client("s3", endpoint_url=address)
    client.create_bucket(Bucket="logs")

    def put(name, content):
        client.put_object(Bucket="logs", Key=name, Body=content)
        Path("logs", name).parent.mkdir(parents=True, exist_ok=True)
        Path("logs", name).write_bytes(content)

    return put


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


@pytest.mark.parametrize(
    "paths", [["a/old.jsonl.gz", "a/new.zip"], ["b/old", "b/new/"], ["b/old/*.jsonl", "b/new/*"], ["c/*.jsonl"]]
)
def test_a_bucket_gives_what_a_folder_gives(put, cli, paths):
    old, new = (
        [
            {key: value for key, value in chat.items() if key != "system"}
            for chat in chats_with_errors(120)
            if chat["system"] == name
        ]
        for name in ("old", "new")
    )
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("new.jsonl", lines(new))
    put("a/old.jsonl.gz", gzip.compress(lines(old)))
    put("a/new.zip", packed.getvalue())
    for name, chats in {"old": old, "new": new}.items():
        put(f"b/{name}/1.jsonl", lines(chats[:20]))
        put(f"b/{name}/2.jsonl", lines(chats[20:]))
        put(f"c/{name}.jsonl", lines(chats))
    for root, folder in {"logs": "here", "s3://logs": "there"}.items():
        status, _, errors = cli("compare", *(f"{root}/{path}" for path in paths), *QUICK, f"hydra.run.dir={folder}")
        assert status == 0, errors
    here, there = Result.load("here"), Result.load("there")
    assert (there["data"], there["gaps"], there["answer"]) == (here["data"], here["gaps"], here["answer"])


def test_no_output_holds_a_credential(put, address, cli, store):
    put("calls.csv", planted(rows=120, noise=2).to_csv(index=False).encode())
    signed = boto3.client("s3", endpoint_url=address).generate_presigned_url(
        "get_object", {"Bucket": "logs", "Key": "calls.csv"}
    )
    paths = ["s3://logs/calls.csv", f"{signed}&token={SECRET}", f"s3://user:{SECRET}@logs/none.csv"]
    runs = [cli("compare", path, "significance=none") for path in paths]
    assert [status for status, *_ in runs] == [0, 0, 1], runs
    assert SECRET not in str(runs)
    assert not [file for file in Path().rglob("*") if file.is_file() and SECRET.encode() in file.read_bytes()]


def test_a_file_that_grew_is_read_whole_and_limits_hold(put, monkeypatch):
    for count in (10, 30):
        put("grows.jsonl", lines(chats_with_errors(count)))
        assert len(dialexp.load("s3://logs/grows.jsonl")) == count
    put("bomb.jsonl.gz", gzip.compress(b"\n" * 3 * sources.HEAD))
    monkeypatch.setattr(sources, "FREE_EXPANSION", sources.HEAD)
    with pytest.raises(DialexpError, match="unpacks to over"):
        dialexp.load("s3://logs/bomb.jsonl.gz", "chat")


@pytest.mark.parametrize(("path", "said"), [("s3://logs/none.csv", "no file or folder"), ("gs://logs/a.csv", "gcsfs")])
def test_what_cannot_be_read_names_the_cause(put, path, said, monkeypatch):
    monkeypatch.setitem(sys.modules, "gcsfs", None)  # so that no real service is ever asked
    with pytest.raises(DialexpError, match=said):
        dialexp.load(path)

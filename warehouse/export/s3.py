"""An S3 prefix as the destination of an export. Credentials and the endpoint come from AWS's usual settings."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import boto3
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError

from firehorizon.models.errors import InputError

_ADDRESS = re.compile(r"s3://(?P<bucket>[\w.-]+)(/(?P<prefix>[^?]*))?")
_USER_AND_PASSWORD = re.compile(r"(?<=://)\S*@")


class S3Prefix:
    def __init__(self, address: str) -> None:
        if not (found := _ADDRESS.fullmatch(address)):
            raise InputError(
                "An S3 target is s3://BUCKET/PREFIX and nothing more. Give credentials in AWS_ACCESS_KEY_ID and "
                "AWS_SECRET_ACCESS_KEY or AWS_PROFILE, and another provider's address in AWS_ENDPOINT_URL."
            )
        self.bucket = found["bucket"]
        self.prefix = "".join(f"{part}/" for part in (found["prefix"] or "").split("/") if part)
        self._versions: dict[str, str] = {}

    def __str__(self) -> str:
        return f"s3://{self.bucket}/{self.prefix}".rstrip("/")

    @contextmanager
    def opened(self) -> Iterator[None]:
        try:
            self._client = boto3.Session().client("s3")
            yield
        except NoCredentialsError:
            raise InputError(
                f"{self}: no credentials were found. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE."
            ) from None
        except (BotoCoreError, ClientError, ValueError) as error:
            if isinstance(error, ClientError) and error.response["Error"]["Code"] == "PreconditionFailed":
                raise InputError(f"Another export to {self} finished first, and stands. Export again.") from None
            raise InputError(f"{self}: {_USER_AND_PASSWORD.sub('', str(error))}") from None

    def subfolders(self) -> list[str]:
        pages = self._client.get_paginator("list_objects_v2").paginate(
            Bucket=self.bucket, Prefix=self.prefix, Delimiter="/"
        )
        return [found["Prefix"].split("/")[-2] for page in pages for found in page.get("CommonPrefixes", [])]

    def read(self, name: str) -> bytes | None:
        try:
            found = self._client.get_object(Bucket=self.bucket, Key=self.prefix + name)
        except self._client.exceptions.NoSuchKey:
            return None
        self._versions[name] = found["ETag"]
        return found["Body"].read()

    def write(self, name: str, content: bytes) -> None:
        """S3 has no locks, so a write replaces only the version that was read."""
        condition = {"IfMatch": self._versions[name]} if name in self._versions else {"IfNoneMatch": "*"}
        self._client.put_object(Bucket=self.bucket, Key=self.prefix + name, Body=content, **condition)

    def delete(self, name: str) -> None:
        self._client.delete_object(Bucket=self.bucket, Key=self.prefix + name)

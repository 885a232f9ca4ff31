"""The calls that Kaggle's CLI makes, answered as its source expects."""

import io
import json
import zipfile


class KaggleStandIn:
    def __init__(self):
        self.calls = []
        self.blobs = []
        self.versions = []
        self.created = None
        self.task = None
        self.notebook = None
        self.notebook_refusal = None
        self.refusal = None
        self.broken_upload = None

    def __call__(self, path, body):
        if path.startswith("/blob/"):
            blob = self.blobs[int(path.removeprefix("/blob/"))]
            blob["bytes"] = body
            return (403 if blob["name"] == self.broken_upload else 200), {}
        method = path.rsplit("/", 1)[1]
        self.calls.append(method)
        reply = getattr(self, method)(json.loads(body))
        return (404, {"code": 404, "message": "Not found"}) if reply is None else (200, reply)

    def GetDatasetStatus(self, _):
        return self.created and {"status": "READY"}

    def GetDatasetMetadata(self, _):
        return {"info": {"title": self.created["title"], "isPrivate": self.is_private()}}

    def StartBlobUpload(self, request):
        self.blobs.append(request)
        token = str(len(self.blobs) - 1)
        return {"token": token, "createUrl": f"http://127.0.0.1/blob/{token}"}

    def CreateDataset(self, request):
        if not self.refusal:
            self.created = request
        return self.add_version(request)

    def CreateDatasetVersion(self, request):
        return self.add_version(request["body"])

    def DownloadDataset(self, _):
        """Kaggle unpacks an uploaded NAME.zip into the folder NAME."""
        download = io.BytesIO()
        with zipfile.ZipFile(download, "w") as out:
            for name, content in self.files().items():
                if not name.endswith(".zip"):
                    out.writestr(name, content)
                    continue
                with zipfile.ZipFile(io.BytesIO(content)) as folder:
                    for member in folder.namelist():
                        out.writestr(f"{name.removesuffix('.zip')}/{member}", folder.read(member))
        return download.getvalue()

    def SaveKernel(self, request):
        if self.notebook_refusal:
            return {"error": self.notebook_refusal}
        self.notebook = request
        return {"versionNumber": 1, "url": "https://kaggle.example/code/" + request["slug"]}

    def GetBenchmarkTask(self, _):
        return None

    def CreateBenchmarkTask(self, request):
        self.task = request
        return {"url": "/benchmarks/tasks/ada/task/1"}

    def add_version(self, request):
        if self.refusal:
            return {"status": "error", "error": self.refusal}
        self.versions.append(request)
        return {"status": "ok", "url": "https://kaggle.example/datasets/ada/hearsay-seed-7"}

    def is_private(self):
        return self.created.get("isPrivate", False)

    def files(self):
        blobs = [self.blobs[int(file["token"])] for file in self.versions[-1]["files"]]
        return {blob["name"]: blob["bytes"] for blob in blobs}

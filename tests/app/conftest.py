import pytest

from baobian.analyzer import Analyzer
from baobian.app.workspace import Workspace
from tests.app.using import CountingAnalyzer, Session, shop


@pytest.fixture(autouse=True)
def analyzer(monkeypatch):
    analyzer = CountingAnalyzer()
    monkeypatch.setattr(Analyzer, "load", lambda *args, **kwargs: analyzer)
    return analyzer


@pytest.fixture
def workspace(tmp_path, analyzer):
    workspace = Workspace(tmp_path / "data")
    yield workspace
    analyzer.proceed.set()
    workspace.close()


@pytest.fixture
def session(workspace):
    return Session(workspace)


@pytest.fixture
def project(session):
    """The address of a project that holds January to April of `shop`."""
    return session.add(shop(range(1, 5)))

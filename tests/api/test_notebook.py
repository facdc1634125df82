import nbformat
from nbclient import NotebookClient

from tests.support.processes import ROOT


def test_the_example_notebook_runs_in_a_real_kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    notebook = nbformat.read(ROOT / "examples" / "dataset.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    first, second, ingredients, dataset, verdict = (
        str(cell.outputs) for cell in notebook.cells if cell.cell_type == "code"
    )
    assert "10/10 requests" in first
    assert "country-loaf" in second
    assert " g " in ingredients
    assert "num_rows" in dataset
    assert "'True'" in verdict

from catalog.model.ops.definition import Definition, Entry, OpKind
from catalog.model.releases.coverage import Coverage, Fact
from ingest.readers.package import PackageReader
from ingest.readers.reader import Reading
from ingest.readers.tree import Tree, TreeReader, Workspace
from ingest.sources.git.command import Git
from ingest.sources.git.files import CommitFiles
from tests.support.repositories import Repository


def test_a_file_that_is_the_same_in_many_commits_is_read_and_parsed_once(tmp_path):
    repository, workspace, parsed, fetched = Repository(tmp_path), Workspace(), [], []

    def parse(data):
        parsed.append(data)
        return len(data)

    for number in range(6):
        commit = repository.commit({"same": "unchanged", "counter": "x" * number})
        tree = Tree("demo", CommitFiles(Git(str(tmp_path), "demo"), "demo", commit), {}, workspace)
        assert tree.parsed(tree.paths, parse) == {"same": 9, "counter": number}
        fetched += tree.fetched
        workspace.next_tree()
    assert (parsed.count(b"unchanged"), fetched.count("same"), len(parsed)) == (1, 1, 7)


def test_files_without_an_id_are_known_by_their_content():
    tree = Tree.of("demo", {"a": b"one", "b": b"one", "c": b"two"})
    results = tree.parsed("abc", bytearray)
    assert results["a"] is results["b"] is tree.parsed("a", bytearray)["a"]
    assert tree.parsed("a", len) == {"a": 3}


def test_a_later_reader_completes_an_earlier_one():
    kernel = Definition(OpKind.KERNEL, "Abs")

    def define(tree, found):
        coverage = Coverage({"": True, "Add": True}, frozenset({Fact.CONSTANTS}))
        return Reading({"Abs": Entry(kernel)}, coverage, ("first",), "3.11")

    def link(tree, found):
        calls = (tree.read(["link"])["link"].decode(),)
        entries = {"Abs": Entry(found.entries["Abs"].definition.changed(calls=calls))}
        return Reading(entries, Coverage({"Add": False}, frozenset({Fact.KERNELS})), ("second",))

    reads = (define, lambda tree, found: None, link)
    reader = PackageReader("all", [TreeReader("one", 2, lambda tree: (), each) for each in reads])
    tree = Tree.of("demo", {"link": b"Neg", "unwanted": b""})
    assert reader.read(tree) == Reading(
        {"Abs": Entry(kernel.changed(calls=("Neg",)))},
        Coverage({"": True, "Add": False}, frozenset({Fact.CONSTANTS, Fact.KERNELS})),
        ("first", "second"),
        "3.11",
    )
    assert (reader.version, list(tree.fetched)) == (6, ["link"])

#include "compiler/readers/graph_file.h"
#include "tests/unit/readers/reader_test.h"

namespace spk::testing {
namespace {

class GraphTest : public ReaderTest {
 protected:
  /// "3: 1>2=5 2>3=1", in the file's numbers or names, with - for an undirected edge.
  std::string read(std::string_view content, const GraphRequest& request = {}) const {
    const GraphFile graph = readGraph(file(content), request);
    const auto nameOf = [&](int64_t vertex) {
      return graph.names.empty() ? std::to_string(vertex + graph.firstId) : graph.names[vertex];
    };
    const Reals lengths = realsOf(graph.length.values);
    EXPECT_THAT(graph.length.shape, ElementsAre(graph.tail.size()));
    std::string text = fmt::format("{}:", graph.vertices);
    for (size_t i = 0; i < lengths.size(); ++i) {
      text += fmt::format(" {}{}{}={}", nameOf(graph.tail[i]), graph.directed ? '>' : '-',
                          nameOf(graph.head[i]), lengths[i]);
    }
    return text;
  }
};

TEST_F(GraphTest, ReadsOneDirectedGraphInEveryFormat) {
  for (const char* content : {
           "c a \"map\np sp 3 2\nc arcs, at last\na 1 2 5\nc\na 2 3 0.5\n",
           "Roads\r\nP SP 3 2\r\n\r\nA\t1\t2\t5\r\n a 2  3 0,5",
           "p;sp;3;2\na;1;2;5\na;2;3;0,5\n;;;\n",
           "%%MatrixMarket matrix coordinate real general\n% c\n3 3 2\n1 2 5\n2 3 5e-1\n",
           "%%matrixmarket MATRIX array real general\n3 3\n0\n0\n0\n5\n0\n0\n0\n0,5\n0\n",
           "1 2 5\n2 3 0.5\n",
           "Roads, 2024\nNorth, south\n\n1|2|5,0\n2|3|0,5\n",
           "# roads\n1,2,5\n\n2,3,0.5\n",
           "Roads\n\nu;v;km\n1;2;5\n2;3;0,5\n",
           "Weight,Target,Source,street\n5,2,1,High St\n0.5,3,2,Low St\n",
           ",a,b,w\n0,1,2,5\n1,2,3,0.5\n",
           "1 2 {'color': 'red', 'weight': 5}\n2 3 {'weight': 0.5, 'cost': 9}\n",
           "Dest. city,Origin city,lanes,Distance (km)\n2,1,4,5\n3,2,4,0.5\n",
           "Source,Target,Type,Weight\n1,2,Directed,5\n2,3,Directed,0.5\n",
           "1 2 5 # the main road\n2 3 0.5\n",
           "# length\tto\tfrom\n5\t2\t1\n0.5\t3\t2\n",
       }) {
    EXPECT_EQ(read(content), "3: 1>2=5 2>3=0.5") << content;
  }
}

TEST_F(GraphTest, ReadsOneUndirectedGraphInEveryFormat) {
  for (const char* content : {
           "p edge 4 2\ne 2 1\ne 3 2\n",
           "p col 4 4\ne 2 1\ne 1 2\ne 3 2\ne 2 3\n",
           "p edge 4 2\ne 2 1\ne 1 2\ne 3 2\ne 2 3\n",
           "%%MatrixMarket matrix coordinate pattern symmetric\n4 4 3\n1 1\n2 1\n3 2\n",
           "4 2\n2 1 1\n3 2 1\n",
           "4 2 J\n2 1 1\n3 2 1\n",
           "A small graph\n4 2 \r\n2 1 1\r\n3 2 1\r\n",
           "4,2,\n2,1,1\n3,2,1\n",
       }) {
    EXPECT_EQ(read(content), "4: 2-1=1 3-2=1") << content;
  }
}

TEST_F(GraphTest, ReadsNamesAndNumbersFromZero) {
  EXPECT_EQ(read("My map\nfrom to\na b\n"), "2: a>b=1");
  EXPECT_EQ(read("start a\nstart end\n"), "3: start>a=1 start>end=1");
  EXPECT_EQ(read("0 2\n2 2\n"), "3: 0>2=1 2>2=1");
  EXPECT_EQ(read("a b\n\nb c\n"), "3: a>b=1 b>c=1");
  EXPECT_EQ(read("from,to\nNew York,\"Rome, GA\"\n"), "2: New York>Rome, GA=1");
  EXPECT_EQ(read("Stop 1,Stop 2,5\nStop 2,Stop 1,6\n"), "2: Stop 1>Stop 2=5 Stop 2>Stop 1=6");
  EXPECT_EQ(read("source 1 4\n1 target 5\n"), "3: source>1=4 1>target=5");
  EXPECT_EQ(read("7 5000000000 2\n"), "2: 7>5000000000=2");
  EXPECT_EQ(read("from,to,length\n"), "0:");
  EXPECT_EQ(read("a b {}\nb c {'weight': 2}\n"), "3: a>b=1 b>c=2");
  EXPECT_EQ(read("a b\nc d\n"), "4: a>b=1 c>d=1");
  EXPECT_EQ(read("from to\na b\nc d\nd e\n"), "5: a>b=1 c>d=1 d>e=1");
  EXPECT_EQ(read("Source,Target,Type\na,b,Undirected\n"), "2: a-b=1");
}

TEST_F(GraphTest, ObeysTheRequest) {
  EXPECT_EQ(read("1 2 5\n2 1 5\n2 1 7\n1 2 5\n", {.directed = false}), "2: 1-2=5 2-1=7 1-2=5");
  EXPECT_EQ(read("2 2\n1 2 -1\n2 2 3\n", {true, true}), "2: 1>2=-1 2>2=3 2>1=-1");
}

TEST_F(GraphTest, ReadsTheEndsOfAFlow) {
  const GraphFile graph = readGraph(file("p max 3 1\nn 3 s\na 3 1 4\nn 1 t\n"));
  EXPECT_EQ(graph.source, 2);
  EXPECT_EQ(graph.sink, 0);
}

TEST_F(GraphTest, RefusesBadFiles) {
  for (const BadFile& bad : std::vector<BadFile>{
           {"\n", "holds no data"},
           {"p sp 2 2\na 1 2 1\nc\na 2 1 -3\n", "4:7: the length -3 is negative"},
           {"p sp 2 1\na 1 3 1\n", "2:5: vertex 3 is out of range"},
           {"p sp 2 1\na 0 1 1\n", "2:3: vertex 0 is out of range"},
           {"p sp 2 3\na 1 2 1\n", "1:8: the header promises 3 edges, but the file has 1"},
           {"p sp 2 1\na 1 2", "2:5: this row has 3 cells"},
           {"p sp 2 1\na 1 2 1\nx 1 2 1\n", "3:1: expected a line that starts with 'a'"},
           {"a 2 1 1\np sp 2 1\na 1 2 1\n", "1:1: this line comes before"},
           {"p sp 1000000000000 0\n", "at most"},
           {"p cnf 2 1\n1 -2 0\n", "'cnf'"},
           {"p max 2 0\nn 1 s\nn 2 s\n", "3:1: the graph has a source already"},
           {"e 1 2\ne 2 3\n", "no 'p' line"},
           {"%%MatrixMarket matrix coordinate complex general\n", "1:34: for a graph"},
           {"%%MatrixMarket matrix coordinate real general\n2 3 0\n", "square"},
           {"%%MatrixMarket matrix array real general\n2 2\n1\n", "promises 4 entries"},
           {"4 3\n1 2 1\n2 3 1\n", "1:3: the header promises 3 edges"},
           {"3 2\n1 2\n2 3\n", "1:1: this may be an edge"},
           {"1 2\n2 3.5\n", "2:3: 3.5 is not a vertex"},
           {"1 2\n-2 3\n", "2:1: vertex -2 is out of range"},
           {"1,2\n2,n/a\n3,4\n", "2:3: 'n/a' is not a number"},
           {"a,b\nb,c,5\nc,d,6\n", "1:4: a number is missing"},
           {"from,to,km,cost_centre\n1,2,5,70\n", "the length may be"},
           {"a,b\n#c,d\n", "2:1: '#c' may be a name"},
           {"1 2 3 4\n", "4 cells"},
           {"My map\n\na b\n", "1:1: this line may be a title"},
           {"Road map\nRome Oslo\nOslo Bern\n", "1:1: this line may be a title"},
           {"from,to,type\na,b,Directed\nb,c,Undirected\n", "3:5: this edge is 'Undirected'"},
           {"1 2 {'km': 3}\n", "1:6: 'km' may or may not be the length"},
           {"1 2 {'weight': -3}\n", "1:5: the length -3 is negative"},
           {"1 2 {'weight': nan}\n", "1:16: 'nan' is not a number"},
           {"1 2 {}\n2 3 4\n", "2:5: expected attributes in braces"},
           {"1 -> 2\n", "1:3: an edge is written without brackets or arrows"},
           {"(1, 2)\n(2, 3)\n", "1:1: an edge is written without"},
           {",A,B\nA,0,1\nB,1,0\n", "adjacency matrix"},
           {"{\"nodes\": [], \"links\": []}", "1:1: a graph must be a list of edges"},
           {"digraph {\n a -> b\n}\n", "1:1: a graph must be a list of edges"},
           {"start end\nstart a\n", "1:1: 'start' is a vertex"},
           {"Rome,Oslo\nOslo,rome\n", "2:6: 'rome' may or may not be"},
           {"Ni\u0302mes,Oslo\nOslo,N\u00eemes\n", "may or may not be"},
           {"A1,B2\nB2,\uff211\n", "may or may not be"},
           {"from,to,km,minutes\n1,2,3,4\n", "'km' or 'minutes'"},
       }) {
    EXPECT_THAT(refusalOf([&] { read(bad.content); }), HasSubstr(bad.refusal)) << bad.content;
  }
}

TEST_F(GraphTest, PublicGraphsHaveTheirPublishedSizes) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const auto& [name, vertices, edges] :
       std::vector<std::tuple<std::string, int64_t, size_t>>{{"maxcut/G1.txt", 800, 19176},
                                                             {"maxcut/G11.txt", 800, 1600},
                                                             {"maxcut/G14.txt", 800, 4694},
                                                             {"maxcut/G22.txt", 2000, 19990},
                                                             {"colouring/myciel5.col", 47, 236},
                                                             {"colouring/queen5_5.col", 25, 160},
                                                             {"colouring/queen8_8.col", 64, 728},
                                                             {"colouring/DSJC125.1.col", 125, 736},
                                                             {"colouring/le450_5a.col", 450, 5714},
                                                             {"graphs/rome99.gr", 3353, 8870},
                                                             {"graphs/jagmesh7.mtx", 1138, 3156},
                                                             {"maxflow/max_flow.dat", 8, 20},
                                                             {"maxflow/max_flow6.dat", 100, 400}}) {
    const GraphFile graph = readGraph(kSharedData / "problems" / name, {.allowNegative = true});
    EXPECT_EQ(graph.vertices, vertices) << name;
    EXPECT_EQ(graph.tail.size(), edges) << name;
  }
}

}  // namespace
}  // namespace spk::testing

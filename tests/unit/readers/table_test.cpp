#include "compiler/readers/table.h"

#include <random>

#include "compiler/readers/text_file.h"
#include "tests/unit/readers/reader_test.h"

namespace spk::testing {
namespace {

using Strings = std::vector<std::string>;
using TableTest = ReaderTest;
using TextFileTest = ReaderTest;

const TableRequest kSynapses{{{"pre"}, {"post"}, {"weight", 1.0}}};

TEST_F(TextFileTest, GivesUtf8WithNewlines) {
  for (const char* bytes : {"é\nb", "\xEF\xBB\xBFé\nb", "é\rb"}) {
    EXPECT_EQ(TextFile(file(bytes)).text(), "é\nb");
  }
  EXPECT_EQ(TextFile(file("a\r\nb\rc\n")).text(), "a\r\nb\nc\n");
  EXPECT_EQ(TextFile(file("")).text(), "");
}

TEST_F(TextFileTest, LocatesInvalidBytes) {
  EXPECT_THAT(refusalOf([&] { return TextFile(file("ok\ncaf\xE9 x")); }),
              HasSubstr("2:4: byte 0xE9"));
  EXPECT_THAT(refusalOf([&] { return TextFile(file("\xFF\xFEx")); }), HasSubstr("UTF-16"));
}

TEST_F(TableTest, ReadsEveryWayOfSavingOneTable) {
  for (const char* content : {
           "pre,post,weight\n0,1,0.5\n2,3,-4\n",
           "pre,post,weight\r\n0,1,0.5\r\n2,3,-4",
           "pre,post,weight\r0,1,0.5\r2,3,-4\r",
           "\xEF\xBB\xBFPre ; POST;Weight\n0;1;0,5\n2;3;-4\n",
           "pre\tpost\tweight\n0\t1\t0,5\n2\t3\t-4\n",
           "pre|post|weight\n0|1|.5\n+2|3|-4.\n",
           "  pre  post weight\n  0 \t1 0,5\n  2  3  -4,0\n",
           "\"pre\",\"post\",\"weight\"\n\"0\",\"1\",\"0,5\"\n\"2\",\"3\",\"-4\"\n",
           "weight, post, pre\n5e-1, 1.0, 0\n-4E0, 3.0, 2\n",
           "pre,post,weight,\n\n0,1,0.5,\n,,,\n  \n2,3,-4,\n,,,\n",
           "# made by hand\npre,post,weight\n0,1,0.5\n# 9,9,9\n2,3,-4\n",
           "Synapses, by weight\n\npre,post,weight\n0,1,0.5\n2,3,-4\n",
           "Exported,2024-01-01\nRows,2\n\npre,post,weight\n0,1,0.5\n2,3,-4\n",
           "sep=;\npre;post;weight\n0;1;0.5\n2;3;-4\n",
           "```csv\npre,post,weight\n0,1,0.5\n2,3,-4\n```\n",
           "# weight post pre\n0.5 1 0\n-4 3 2\n",
           ",pre,post,weight,note\n0,0,1,0.5,\"a, \"\"b\"\"\nc\"\n1,2,3,-4\n",
           "0,1,0.5\n2,3,-4\n",
           "0 1 0,5\n2 3 -4\n",
           "0 1 0.5 # the first\n2 3 -4\n",
           "\"pre\" \"post\" \"weight\"\n\"1\" 0 1 0.5\n\"2\" 2 3 -4\n",
           "| pre | post | weight |\n|---|---|--:|\n| 0 | 1 | 0.5 |\n| 2 | 3 | -4 |\n",
           "My network\n0,1,0.5\n2,3,-4\n",
       }) {
    SCOPED_TRACE(content);
    const Table table = readTable(file(content), kSynapses);
    EXPECT_EQ(table.rows, 2U);
    EXPECT_THAT(std::get<Buffer<int64_t>>(table.columns[0].values), ElementsAre(0, 2));
    EXPECT_THAT(std::get<Buffer<int64_t>>(table.columns[1].values), ElementsAre(1, 3));
    EXPECT_THAT(std::get<Buffer<double>>(table.columns[2].values), ElementsAre(0.5, -4));
  }
}

TEST_F(TableTest, RefusesWhatItCannotBeSureOf) {
  for (const BadFile& bad : std::vector<BadFile>{
           {"", "holds no data"},
           {"pre,post\n1,NaN\n", "2:3: 'NaN' is not a number"},
           {"pre,post\n1,1e999\n", "2:3: '1e999' is not a number"},
           {"pre,post\n1,2\n#N/A,2\n", "3:1: '#N/A' is not a number"},
           {"n/a,2\n1,2\n", "1:1: 'n/a' is not a number"},
           {"ca. 5,2\n1,2\n3,4\n", "1:1: 'ca. 5' is not a number"},
           {"pre,post\n1,\n", "2:2: a number is missing"},
           {"pre,post\n1,2,3\n", "2:5: this row has 3 cells"},
           {"pre post weight\n1 2 3\n1 2\n", "3:3: this row has 2 cells"},
           {"pre;post\n1;1,234\n", "2:3: '1,234' is ambiguous"},
           {"pre;post\n1,5;1.234\n", "2:5: '1.234' is ambiguous"},
           {"pre,post\n1,\"1,234.5\"\n", "thousands separators"},
           {"pre,post\n(id),(id)\n1,2\n", "2:1: '(id)' is not a number"},
           {"pre,post,wieght\n1,2,3\n", "1:10: the table has no column 'weight'"},
           {"pre,post,Weight (mV)\n1,2,3\n", "did you mean 'weight'"},
           {"pre,post,w\n1,2,3\n", "did you mean 'weight' by 'w'"},
           {"id,pre,post\n#1,2,3\n#2,3,4\n", "2:1: '#1' may be a name"},
           {"pre,weight\n1,2\n", "1:1: the table has no column 'post'"},
           {"a,b,c\n1,2,3\n", "no column 'pre'"},
           {"pre,post,Pre\n1,2,3\n", "1:10: there are two columns"},
           {"1,2,3,4\n", "4 columns and no header"},
       }) {
    EXPECT_THAT(refusalOf([&] { readTable(file(bad.content), kSynapses); }), HasSubstr(bad.refusal))
        << bad.content;
  }
}

TEST_F(TableTest, OtherNumbersSettleADoubtfulComma) {
  EXPECT_THAT(realsOf(readTable(file("pre;post\n1,234;0,5\n"), kSynapses).columns[0].values),
              ElementsAre(1.234));
}

TEST_F(TableTest, ItsHeadingShowsThatOneColumnHasDecimalCommas) {
  EXPECT_THAT(realsOf(readTable(file("Weight\n23,75\n1,5\n"), {{{"weight"}}}).columns[0].values),
              ElementsAre(23.75, 1.5));
}

TEST_F(TableTest, FillsAbsentColumnsAndLocatesCells) {
  const Table table = readTable(file("post,pre\n\n1,2\n# c\n30,40\n"), kSynapses);
  EXPECT_THAT(realsOf(table.columns[2].values), ElementsAre(1, 1));
  EXPECT_EQ(table.locate(1, 0).line, 5);
  EXPECT_EQ(table.locate(1, 0).column, 4);
  EXPECT_EQ(table.locate(1, 2).line, 5);
  EXPECT_EQ(readTable(file("pre,post\n"), kSynapses).rows, 0U);
}

TEST_F(TableTest, ReadsEveryColumnIfNoneIsAskedFor) {
  const Table table = readTable(file("name,size,code\nGate 1,5,7\n\"say \"\"hi\"\"\",6,x\n"));
  EXPECT_EQ(table.columns[1].name, "size");
  EXPECT_THAT(std::get<Strings>(table.columns[0].values), ElementsAre("Gate 1", "say \"hi\""));
  EXPECT_THAT(realsOf(table.columns[1].values), ElementsAre(5, 6));
  EXPECT_THAT(std::get<Strings>(table.columns[2].values), ElementsAre("7", "x"));
  EXPECT_EQ(readTable(file("name,size\nGate 1,5\nGate 2,6\n")).columns.size(), 2U);
  EXPECT_EQ(readTable(file("Place,,Size\ncity,land,area\nRome,Italy,5\n")).columns[1].name, "land");
  EXPECT_EQ(readTable(file("city,land\nRome,Italy\n")).columns[1].name, "land");
  EXPECT_THAT(refusalOf([&] { readTable(file("a,b\n1,2\n3,nan\n")); }), HasSubstr("3:3: 'nan'"));
  EXPECT_THAT(refusalOf([&] { readTable(file("a,b\n1,2\n3,\uff15\n")); }), HasSubstr("3:3: "));
}

TEST_F(TableTest, KeepsLargeIntegersExact) {
  const Table table = readTable(file("9223372036854775807,1e19\n-9007199254740993,1\n"), kSynapses);
  EXPECT_THAT(std::get<Buffer<int64_t>>(table.columns[0].values),
              ElementsAre(INT64_MAX, -9007199254740993));
  EXPECT_THAT(std::get<Buffer<double>>(table.columns[1].values), ElementsAre(1e19, 1));
}

TEST_F(TableTest, ChunksOfALargeFileJoinUp) {
  for (const std::string_view note : {"x", "\"two\nlines\""}) {
    std::mt19937 random(1);
    std::string text = "pre,post,weight,note\n";
    Reals pre;
    Reals weight;
    for (int row = 0; row < 200'000; ++row) {
      pre.push_back(random());
      weight.push_back(row == 150'000 ? 0.25 : -row);
      text += fmt::format("{},{},{},{}\n", pre.back(), row, weight.back(), note);
      if (random() % 1000 == 0) text += "\n# gap\n";
    }
    const Table table = readTable(file(text), kSynapses);
    EXPECT_TRUE(realsOf(table.columns[0].values) == pre);
    EXPECT_TRUE(realsOf(table.columns[2].values) == weight);

    text.insert(text.find(",90000,") + 1, "first");
    EXPECT_THAT(refusalOf([&] { readTable(file(text + "1,2,last\n"), kSynapses); }),
                HasSubstr("'first90000'"));
  }
}

}  // namespace
}  // namespace spk::testing

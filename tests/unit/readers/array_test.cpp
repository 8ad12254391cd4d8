#include "compiler/readers/array_file.h"
#include "compiler/readers/words.h"
#include "tests/unit/readers/reader_test.h"

namespace spk::testing {
namespace {

using namespace std::string_literals;
using ArrayTest = ReaderTest;
using WordsTest = ReaderTest;
using Words = decltype(Row::cells);

std::string npy(std::string_view type, std::string_view shape, const std::string& data,
                std::string_view columnMajor = "False") {
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n",
                                         type, columnMajor, shape);
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

TEST_F(ArrayTest, ReadsEveryWayOfSavingOneMatrix) {
  for (const char* content :
       {"1,2,3\n4,5.5,6\n", "1 2\t3\n4\t5,5 6", "a;b;c\n1;2;3\n4;5,5;6\n",
        "Data, take two\n\n1,0 2 3\n4 5,5 6\n", "Matrix A\n\n1,2,3\n\n4,5.5,6\n",
        "Frame 1 of the film\n1 2 3\n4 5.5 6\n", ",0,1,2\n0,1,2,3\n1,4,5.5,6\n",
        "city,a,b,c\nx,1,2,3\ny,4,5.5,6\n", "\"a\" \"b\" \"c\"\n\"1\" 1 2 3\n\"2\" 4 5.5 6\n"}) {
    const Numbers matrix = readArray(file(content));
    EXPECT_THAT(matrix.shape, ElementsAre(2, 3)) << content;
    EXPECT_THAT(realsOf(matrix.values), ElementsAre(1, 2, 3, 4, 5.5, 6)) << content;
  }
  EXPECT_THAT(readArray(file("7")).shape, ElementsAre(1, 1));
  EXPECT_THAT(readArray(file("1\n2\n")).shape, ElementsAre(2, 1));
  EXPECT_THAT(std::get<Buffer<int64_t>>(readArray(file("3.0,1e3\n")).values), ElementsAre(3, 1000));
}

TEST_F(ArrayTest, TellsOneColumnOfFractionsFromTwoOfIntegers) {
  for (const char* content : {"23,75\n4\n1,05\n", "Heat (C)\n23,75\n4,0\n1,05\n"})
    EXPECT_THAT(realsOf(readArray(file(content)).values), ElementsAre(23.75, 4, 1.05)) << content;
  for (const char* content : {"23,75\n1,0\n", "Points\n\n23,75\n1,0\n", "x,y\n23,75\n1,00\n"})
    EXPECT_THAT(realsOf(readArray(file(content)).values), ElementsAre(23, 75, 1, 0)) << content;
  EXPECT_THAT(readArray(file("0,1,2\n1,0,1\n")).shape, ElementsAre(2, 3));
}

TEST_F(ArrayTest, ReadsNpy) {
  const auto read = [&](const std::string& bytes) {
    return realsOf(readArray(file(bytes)).values);
  };
  EXPECT_THAT(read(npy("<i2", "(2,)", "\xFF\xFF\1\2")), ElementsAre(-1, 513));
  EXPECT_THAT(read(npy(">u2", "(2,)", "\xFF\xFF\1\2")), ElementsAre(65535, 258));
  EXPECT_THAT(read(npy(">f4", "()", "\x3F\xC0\0\0"s)), ElementsAre(1.5));
  EXPECT_THAT(read(npy("<f2", "(2,)", "\0\xC1\1\0"s)), ElementsAre(-2.5, 0x1p-24));
  EXPECT_THAT(read(npy("<u8", "(1,)", "\0\0\0\0\0\0\0\x80"s)), ElementsAre(0x1p63));
  EXPECT_THAT(read(npy("|i1", "(2, 3)", "\1\4\2\5\3\6", "True")), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(readArray(file(npy("<f8", "(0, 3)", ""))).shape, ElementsAre(0, 3));
}

TEST_F(ArrayTest, RefusesBadFiles) {
  for (const BadFile& bad : std::vector<BadFile>{
           {"1,2,3\n4,5\n6,7,8\n", "2:4: a number is missing"},
           {"1,2\n3,4,5\n6,7,8\n", "1:4: a number is missing"},
           {"x,2\n3,4\n5,6\n", "1:1: 'x' is not a number"},
           {"nan\n1\n2\n", "1:1: 'nan'"},
           {"city,km\nRome,five\nOslo,6\nBern,7\n", "2:6: 'five'"},
           {"weight\n0,5\n1,25\n", "2:1: '0,5' may be one number or two"},
           {"Hours and minutes\n12,05\n13,30\n", "2:1: '12,05' may be one number or two"},
           {"Spike times\n1,2\n3,4\n5\n", "2:1: '1,2' may be one number or two"},
           {"23,75\n1,05\n", "1:1: '23,75' may be one number or two"},
           {"4\n23,75\n1,5\n", "2:1: '23,75' may be one number or two"},
           {"\u22121\n2\n3\n", "1:1: '\u22121' is not a number"},
           {"$1,$2\n3,4\n5,6\n", "1:1: '$1' is not a number"},
           {"0,1,2\n0.5,1.0,2.5\n", "1:1: this row may hold data, or number the columns"},
           {"0,1,2,3\n0,1,1,0\n", "as pandas does"},
           {"%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 1\n", "Matrix Market"},
           {npy("<i4", "(2,)", "1234"), "takes 8 bytes, but the file has 4"},
           {npy(">f4", "(1,)", "\x7F\xC0\0\0"s), "element [0] is nan"},
           {npy("<c8", "(1,)", "12345678"), "type 'c8'"},
           {npy("<i4", "(4294967296, 4294967296)", ""), "at most"},
           {npy("<i4", "(2,)", "").substr(0, 30), "damaged"},
       }) {
    EXPECT_THAT(refusalOf([&] { readArray(file(bad.content)); }), HasSubstr(bad.refusal));
  }
}

TEST_F(WordsTest, SplitsLinesAndKeepsTheirNumbers) {
  const auto rows =
      readRows(file("NAME : \"a b\"\r\n\r\n 1\t2.5;-3.0\r\n4,5, x\r\n# .#\r\n0110\r\n"));
  ASSERT_EQ(rows.size(), 5U);
  EXPECT_EQ(rows[0].cells, (Words{"NAME", ":", "a b"}));
  EXPECT_EQ(rows[1].line, 3);
  EXPECT_EQ(rows[1].cells, (Words{1, 2.5, -3}));
  EXPECT_EQ(rows[2].cells, (Words{4, 5, "x"}));
  EXPECT_EQ(rows[3].cells, (Words{"#", ".#"}));
  EXPECT_EQ(rows[4].text, "0110");
}

TEST_F(WordsTest, TellsDecimalCommasFromSeparators) {
  EXPECT_EQ(readRows(file("2\n55,95\n"))[1].cells, (Words{55, 95}));
  EXPECT_EQ(readRows(file("1 16,5 9,25\n"))[0].cells, (Words{1, 16.5, 9.25}));
  EXPECT_EQ(readRows(file("269,5\n55;9,5\n"))[0].cells, (Words{269.5}));
  EXPECT_EQ(readRows(file("COMMENT Padberg, Rinaldi\n1 2,5\n"))[0].cells,
            (Words{"COMMENT", "Padberg", "Rinaldi"}));
  EXPECT_THAT(refusalOf([&] { readRows(file("1 2\n3 1,234\n")); }),
              HasSubstr("2:3: '1,234' is ambiguous"));
}

}  // namespace
}  // namespace spk::testing

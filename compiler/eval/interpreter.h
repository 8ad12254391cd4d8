// Evaluates programs. What a program builds goes into the linker's current circuit.
#pragma once

#include <deque>
#include <set>

#include "compiler/builtins/builtin.h"
#include "compiler/options.h"
#include "compiler/scaffold/linker.h"
#include "compiler/scaffold/statements.h"
#include "compiler/syntax/parser.h"
#include "compiler/values/indexing.h"
#include "runtime/session/session.h"

namespace spk {

/// What `run` and `load` blocks have done so far.
struct Activity {
  uint64_t nextRunNumber = 0;
  RunStats stats;
  int64_t blocks = 0;
};

class Interpreter final : public Evaluator {
 public:
  Interpreter(Options options, Console& console);
  Interpreter(const Interpreter&) = delete;
  ~Interpreter() override;

  /// Evaluates a main program, and returns its finished circuit. It holds on to this interpreter.
  /// With `text`, the path only names the program, and says where its own files are.
  std::unique_ptr<Circuit> evaluateFile(const std::filesystem::path& path,
                                        const std::optional<std::string>& text = {});
  /// Values for params, from a host that holds them in memory. They join `Options::defines`.
  Record& givenParams() { return givenParams_; }
  /// Those that the main program names.
  const Record& tunables() const { return tunables_; }
  /// The `test` blocks of the main program.
  const std::vector<Ref<Closure>>& tests() const { return tests_; }
  void runTest(const Closure& test);
  /// Calls a readout's function. It can touch no file and no network, and its work is bounded.
  Value runReadout(const Value& function, const Value& arguments);
  /// The function whose stored text this is. Its captures are all among `names`, and not yet made.
  Ref<Closure> restoreFunction(const Location& where, std::string_view text,
                               const std::vector<std::string>& names);

  bool runBody(const Closure& body, BoundArguments arguments) override;
  bool admits(const Closure& body, BoundArguments arguments) override;
  Value call(const Value& callee, Arguments arguments) override;
  Record& standardCasts() override;
  Span& blame() override { return blame_; }

  const Options& options() const { return options_; }
  Console& console() const { return console_; }
  Linker& linker() { return linker_; }
  Activity& activity() { return activity_; }
  /// Null if there is none of that name.
  Ref<Builtin> builtinNamed(std::string_view name) const;
  /// As the free function, and also the rows of a signal.
  std::vector<Value> itemsOf(const Value& sequence);
  /// A path that is written in source is relative to the user's file that it is used from.
  std::filesystem::path pathOf(const Value& path) const;
  void refuseInReadout(std::string_view what) const;

 private:
  enum class Flow : uint8_t { Next, Break, Continue, Return };

  struct Frame {
    explicit Frame(const Closure& closure)
        : closure(closure), slots(closure.function.variables.size()) {}
    const Closure& closure;
    llvm::SmallVector<Value, 12> slots;
    Value result;
  };
  struct CallSite {
    const ast::Function* callee;
    Span span;
  };

  // Files and modules: modules.cpp
  const ast::Function& compile(SourceFile file, Tests tests);
  Value runFile(const std::filesystem::path& path, std::string_view text, Tests tests);
  Value importModule(const std::filesystem::path& path);
  std::filesystem::path findModule(const ast::Import& import) const;

  // Calls, variables and errors: calls.cpp
  /// Runs `work`, and gives what it throws its place and its chain of calls.
  void tracing(llvm::function_ref<void()> work);
  Error traced(Error error) const;
  void enter(Frame& frame, BoundArguments arguments);
  Value defaultOf(const ast::Parameter& parameter, Frame& frame);
  void leave();
  Value callClosure(const Closure& closure, Arguments arguments);
  Ref<Closure> close(const ast::Function& function, Frame& frame);
  void define(const ast::Definition& definition, Frame& frame);
  static Value& placeOf(const ast::Reference& reference, Frame& frame);
  /// For a variable of a block, whose cell exists already.
  static void initialize(const ast::Binding& binding, Value value, Frame& frame);
  static void bindFresh(const ast::Binding& binding, Value value, Frame& frame);
  void unpack(const ast::Pattern& pattern, Value value, Frame& frame,
              void (*bind)(const ast::Binding&, Value, Frame&));
  /// Counts a pass through a loop or a call.
  void pace() {
    if (++work_ % kWorkBetweenChecks == 0) checkProgress();
  }
  void checkProgress();

  // Expressions: expressions.cpp
  Value evaluate(const ast::Expr& expr, Frame& frame);
  bool holds(const ast::Expr& condition, Frame& frame);
  Value binary(ast::Operator op, const Value& left, const Value& right);
  Value index(const Value& container, llvm::ArrayRef<Subscript> subscripts);
  llvm::SmallVector<Subscript, 3> subscriptsOf(const ast::Index& node, Frame& frame);
  void collect(const ast::Comprehension& node, size_t clause, std::vector<Value>& items,
               Frame& frame);
  /// Until `visit` returns false.
  void forEachItem(const ast::Expr& sequence, Frame& frame, llvm::function_ref<bool(Value)> visit);
  Value evaluate(const ast::Literal& node, Span span, Frame& frame);
  Value evaluate(const ast::Name& node, Span span, Frame& frame);
  Value evaluate(const ast::ListOf& node, Span span, Frame& frame);
  Value evaluate(const ast::RecordOf& node, Span span, Frame& frame);
  Value evaluate(const ast::Comprehension& node, Span span, Frame& frame);
  Value evaluate(const ast::Unary& node, Span span, Frame& frame);
  Value evaluate(const ast::Binary& node, Span span, Frame& frame);
  Value evaluate(const ast::Comparison& node, Span span, Frame& frame);
  Value evaluate(const ast::Conditional& node, Span span, Frame& frame);
  Value evaluate(const ast::Call& node, Span span, Frame& frame);
  Value evaluate(const ast::Index& node, Span span, Frame& frame);
  Value evaluate(const ast::Member& node, Span span, Frame& frame);
  Value evaluate(const ast::Recode& node, Span span, Frame& frame);
  Value evaluate(const ast::Lambda& node, Span span, Frame& frame);
  Value evaluate(const ast::Readout& node, Span span, Frame& frame);
  Value evaluate(const ast::NetworkBlock& node, Span span, Frame& frame);

  // Statements: statements.cpp, and network_statements.cpp from Population on
  Flow execute(const ast::Block& block, Frame& frame);
  Flow execute(const ast::Statement& statement, Frame& frame);
  Value& placeOf(const ast::Expr& target, Frame& frame);
  void update(Value& place, std::optional<ast::Operator> op, Value value);
  Settings settingsOf(const std::vector<ast::Field>& fields, Frame& frame);
  Circuit& wholeNetwork(std::string_view statement);
  Flow execute(const ast::If& node, Span span, Frame& frame);
  Flow execute(const ast::For& node, Span span, Frame& frame);
  Flow execute(const ast::While& node, Span span, Frame& frame);
  Flow execute(const ast::Return& node, Span span, Frame& frame);
  Flow execute(const ast::Jump& node, Span span, Frame& frame);
  void execute(const ast::Definition& node, Span span, Frame& frame);
  void execute(const ast::Declaration& node, Span span, Frame& frame);
  void execute(const ast::Assert& node, Span span, Frame& frame);
  void execute(const ast::Assignment& node, Span span, Frame& frame);
  void execute(const ast::Evaluation& node, Span span, Frame& frame);
  void execute(const ast::Test& node, Span span, Frame& frame);
  void execute(const ast::Import& node, Span span, Frame& frame);
  void execute(const ast::Param& node, Span span, Frame& frame);
  void execute(const ast::Population& node, Span span, Frame& frame);
  void execute(const ast::Connect& node, Span span, Frame& frame);
  void execute(const ast::Input& node, Span span, Frame& frame);
  void execute(const ast::Output& node, Span span, Frame& frame);
  void execute(const ast::Stop& node, Span span, Frame& frame);
  void execute(const ast::Runs& node, Span span, Frame& frame);

  static constexpr uint64_t kWorkBetweenChecks = 1024;

  Options options_;
  Console& console_;
  // Syntax comes before the values that point into it, so that it outlives them.
  std::deque<SourceFile> files_;
  std::vector<std::unique_ptr<ast::Function>> trees_;
  std::vector<Ref<Builtin>> builtins_;
  std::vector<std::string> builtinNames_;
  Linker linker_;
  std::map<std::filesystem::path, Value> modules_;  ///< Null while one is being loaded.
  std::vector<Ref<Closure>> tests_;
  /// Functions that capture each other count references in a ring, until these are emptied.
  std::vector<Ref<Cell>> functionCells_;
  std::set<std::string> params_;
  Record givenParams_;
  Record tunables_;
  Activity activity_;

  Span blame_;
  std::vector<CallSite> calls_;
  uint64_t work_ = 0;
  std::optional<uint64_t> readoutDeadline_;
};

}  // namespace spk

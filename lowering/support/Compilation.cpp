#include "lowering/support/Compilation.h"

#include "lowering/support/CrashGuard.h"
#include "lowering/support/Unsupported.h"
#include "support/Try.h"

#include "mlir/IR/Verifier.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Verifier.h"

#include <cfenv>
#include <chrono>
#include <csetjmp>
#include <mutex>

namespace ompjit::lowering {
namespace {

struct Escape {
  std::jmp_buf target;
  Compilation *compilation;
};
thread_local Escape *activeEscape = nullptr;

void onFatalError(void *, const char *reason, bool) {
  if (!activeEscape) {
    llvm::errs() << "ompjit: error: " << reason << "\n";
    return;
  }
  (void)activeEscape->compilation->report(makeError(ErrorKind::Internal, "LLVM failed: ", reason));
  std::longjmp(activeEscape->target, 1);
}

/// MLIR's and Flang's passes trust more than their verifiers check, and have no assertions here.
void onCrash() {
  if (activeEscape)
    onFatalError(nullptr, "it crashed, most likely on input that is malformed but verifies", false);
}

void onLlvmDiagnostic(const llvm::DiagnosticInfo *info, void *compilation) {
  if (info->getSeverity() != llvm::DS_Error)
    return;
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  info->print(printer);
  (void)static_cast<Compilation *>(compilation)->report({ErrorKind::Unsupported, text});
}

Error toError(mlir::Diagnostic &diagnostic) {
  Error error{ErrorKind::Input, diagnostic.str(), toSourceLocation(diagnostic.getLocation())};
  if (isUnsupported(diagnostic))
    error.kind = ErrorKind::Unsupported;
  for (mlir::Diagnostic &note : diagnostic.getNotes())
    error.notes.push_back(note.str());
  return error;
}

} // namespace

SourceLocation toSourceLocation(mlir::Location location) {
  auto position = location->findInstanceOf<mlir::FileLineColRange>();
  if (!position)
    return {};
  return {position.getFilename().str(), position.getStartLine(), position.getStartColumn()};
}

Compilation::Compilation(const Options &options) : options(options) {
  mlir.printOpOnDiagnostic(false);
  mlir.getDiagEngine().registerHandler([this](mlir::Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
      (void)report(toError(diagnostic));
  });
  llvm.setDiagnosticHandlerCallBack(onLlvmDiagnostic, this);
}

Status Compilation::run(const Options &options,
                        llvm::function_ref<Status(Compilation &)> pipeline) {
  static std::once_flag installed;
  std::call_once(installed, [] { llvm::install_fatal_error_handler(onFatalError); });

  // LLVM computes with the host's libm and clears flags. That must neither see nor change the
  // caller's floating-point modes.
  std::fenv_t callers;
  std::fegetenv(&callers);
  std::fesetenv(FE_DFL_ENV);
  llvm::scope_exit restore([&] { std::fesetenv(&callers); });

  // Tests want to see a crash.
  const auto guard = options.verify ? nullptr : std::make_unique<CrashGuard>(onCrash);
  Escape *const outer = activeEscape;
  Escape escape{{}, new Compilation(options)};
  if (setjmp(escape.target)) {
    // The contexts are in an unknown state, so they are not destroyed.
    activeEscape = outer;
    return *escape.compilation->firstError;
  }
  activeEscape = &escape;
  Status status = pipeline(*escape.compilation);
  activeEscape = outer;
  delete escape.compilation;
  return status;
}

mlir::LogicalResult Compilation::report(Error error) {
  if (!firstError)
    firstError = std::move(error);
  return mlir::failure();
}

Status Compilation::runStep(llvm::StringRef name, llvm::function_ref<mlir::LogicalResult()> action,
                            llvm::function_ref<bool()> isValid,
                            llvm::function_ref<void(llvm::raw_ostream &)> print) {
  auto start = std::chrono::steady_clock::now();
  if (mlir::failed(action()) || firstError)
    return firstError.value_or(makeError(ErrorKind::Internal, "step '", name.str(), "' failed"));
  std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  if (options.observer)
    options.observer(name, elapsed.count(), [&] {
      std::string text;
      llvm::raw_string_ostream stream(text);
      print(stream);
      return text;
    });
  if (!options.verify || isValid())
    return {};
  firstError->kind = ErrorKind::Internal;
  firstError->cause = concat("invalid IR after step '", name.str(), "': ", firstError->cause);
  return *firstError;
}

Status Compilation::step(llvm::StringRef name, const mlir::OwningOpRef<mlir::ModuleOp> &module,
                         llvm::function_ref<mlir::LogicalResult()> action) {
  return runStep(
      name, action, [&] { return mlir::succeeded(mlir::verify(*module)); },
      [&](llvm::raw_ostream &stream) {
        // Flang prints derived types with the help of a global set, and files are converted in
        // parallel.
        static std::mutex printing;
        std::lock_guard lock(printing);
        module.get().print(stream);
      });
}

Status Compilation::step(llvm::StringRef name, const std::unique_ptr<llvm::Module> &module,
                         llvm::function_ref<mlir::LogicalResult()> action) {
  auto isValid = [&] {
    std::string problems;
    llvm::raw_string_ostream stream(problems);
    bool hasStrayLines = false; // See ir/Scopes.h.
    return !llvm::verifyModule(*module, &stream, &hasStrayLines) ||
           mlir::succeeded(report({ErrorKind::Internal, problems}));
  };
  return runStep(name, action, isValid,
                 [&](llvm::raw_ostream &stream) { module->print(stream, nullptr); });
}

} // namespace ompjit::lowering

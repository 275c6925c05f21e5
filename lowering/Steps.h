// A pipeline is a table of named steps. Dumps, timings, verification and `ompjit-opt` all come
// from the tables.
#pragma once

#include "lowering/support/Compilation.h"
#include "support/Try.h"

namespace ompjit::lowering {

enum class Form { Mlir, Llvm };

/// What a pipeline works on. Each pipeline's job adds what its own steps need.
struct Job {
  explicit Job(Compilation &compilation) : compilation(compilation) {}

  /// Runs, times and shows one step, whose result has the form `output`.
  Status run(llvm::StringRef name, Form output, llvm::function_ref<Status()> action);

  Compilation &compilation;
  mlir::OwningOpRef<mlir::ModuleOp> source;
  std::unique_ptr<llvm::Module> module; ///< From translation on.
  bool stopped = false;                 ///< Set by a step after which no other is to run.
};

template <typename JobType>
struct Step {
  /// An action takes the job, and gives a `Status`, a `LogicalResult` or nothing.
  template <auto action>
  static constexpr Step onMlir(llvm::StringLiteral name) {
    return {name, Form::Mlir, Form::Mlir, call<action>};
  }
  template <auto action>
  static constexpr Step toLlvm(llvm::StringLiteral name) {
    return {name, Form::Mlir, Form::Llvm, call<action>};
  }
  template <auto action>
  static constexpr Step onLlvm(llvm::StringLiteral name) {
    return {name, Form::Llvm, Form::Llvm, call<action>};
  }

  /// The code is right without this step, so it can be switched off.
  constexpr Step optional() const {
    Step step = *this;
    step.isOptional = true;
    return step;
  }
  constexpr Step when(bool (*condition)(const JobType &)) const {
    Step step = *this;
    step.applies = condition;
    return step;
  }

  llvm::StringLiteral name;
  Form input, output;
  Status (*run)(JobType &);
  bool (*applies)(const JobType &) = nullptr;
  bool isOptional = false;

private:
  template <auto action>
  static Status call(JobType &job) {
    using Outcome = decltype(action(job));
    if constexpr (std::is_void_v<Outcome>)
      action(job);
    else if constexpr (!std::is_convertible_v<Outcome, mlir::LogicalResult>)
      return action(job);
    else if (mlir::failed(action(job)))
      // The pass has reported its own error, which comes first.
      return makeError(ErrorKind::Internal, "a pass failed and gave no reason");
    return {};
  }
};

template <typename JobType>
Status runSteps(llvm::ArrayRef<Step<JobType>> steps, JobType &job) {
  for (const Step<JobType> &step : steps) {
    bool isSkipped =
        step.isOptional && llvm::is_contained(job.compilation.options.skippedSteps, step.name);
    if (!job.stopped && !isSkipped && (!step.applies || step.applies(job)))
      OMPJIT_TRY(job.run(step.name, step.output, [&] { return step.run(job); }));
  }
  return {};
}

/// The steps from `first` to `last`, both included. None if there is no such range.
template <typename JobType>
llvm::ArrayRef<Step<JobType>> stepsBetween(llvm::ArrayRef<Step<JobType>> steps,
                                           llvm::StringRef first, llvm::StringRef last) {
  steps = steps.drop_until([&](const auto &step) { return step.name == first; });
  size_t count = steps.take_until([&](const auto &step) { return step.name == last; }).size();
  return steps.take_front(count < steps.size() ? count + 1 : 0);
}

} // namespace ompjit::lowering

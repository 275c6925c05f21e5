// Math functions give the same bits for the same argument, exact cases are exact, and an operation
// that the source guards raises no exception.
#include "tests/generator/Kinds.h"
#include "tests/generator/Nest.h"
#include "tests/generator/Pieces.h"

namespace ompjit::generator {
namespace {

/// The twin's libm may round otherwise. So each result is compared with the first one that this
/// routine got for that argument, in any launch, and that one with libm's to a few ulp.
void addSameBits(Draft &draft) {
  draft.bind("function",
             draft.pick({"exp(#)", "log(#)", "log10(#)", "sin(9*#)", "cos(9*#)", "tan(#)",
                         "asin(#)", "acos(#)", "atan(#)", "sinh(#)", "cosh(#)", "tanh(#)", "erf(#)",
                         "erfc(#)", "asinh(#)", "(#)**1.7_wp", "3.3_wp**(#)", "atan2(#, 0.3_wp)",
                         "hypot(#, 0.3_wp)"}));
  draft.bind("argument", "(real(# + 1, wp)/1031)");
  draft.output("keys");
  draft.output("y", realType);
  draft.declare({"known", Sharing::Implicit, "real(wp), save", "(0:1023) = -9"});
  draft.declare({"e", Sharing::Implicit});
  // In a variant that knows `zero`, the last two are the same in every iteration.
  draft.bind("key", draft.pick({"$value", "$value", "src(1) + zero*i", "iand(77 + zero*i, 1023)"}));
  addPiece(draft, "$keys(i) = $key\n $y(i) = $function($argument($keys(i)))", Freedom::Call);
  draft.add(draft.after, R"(
    do $e = 1, $total
      associate (first => $known($keys($e)))
        if (first == -9) then
          first = $function($argument($keys($e)))
          if (abs($y($e) - first) <= 8*spacing(first)) first = $y($e)
        end if
        $y($e) = $y($e) - first
      end associate
    end do)");
}

/// Each guard excludes the values of `$x(i)`, from -3 to 4, for which the operation would raise.
std::string guardedOperation(Draft &draft) {
  return draft.pick({"if ($x(i) /= 0) $y(i) = $y(i)/$x(i)", "if ($x(i) >= 0) $y(i) = sqrt($x(i))",
                     "if ($x(i) > 0) $out(i) = nint(10*log($x(i)))",
                     "if (abs($x(i)) <= 1) $out(i) = nint(10*acos($x(i)))",
                     "if ($x(i) < 1) $out(i) = int(min(exp(1000*max($x(i), 0.0_wp)), 5.0_wp))",
                     "if (abs($x(i)) <= 1) $y(i) = $x(i)*huge(1.0_wp)",
                     "if (abs($x(i)) < 2) $out(i) = int($x(i)*2.0_wp**30)",
                     "if ($x(i) /= 0) $y(i) = mod($y(i), $x(i))",
                     "$k = iand($value, 3)\n if ($k /= 0) $out(i) = 1000/$k",
                     "$k = iand($value, 3)\n if ($k /= 0) $out(i) = mod($out(i), $k)",
                     // Only lanes beyond the end of the loop could see a zero here.
                     "$y(i) = 1/$y(i)", "$out(i) = 5000/nint($y(i))", R"(
    if ($x(i) == 0) then
      $y(i) = 0
    else
      $y(i) = 1/$x(i)
    end if)",
                     R"(
    do $k = 1, rows
      if ($x(i + $k) == 0) exit
      $y(i) = $y(i)/$x(i + $k)
    end do)"});
}

} // namespace

void addExactMath(Draft &draft) {
  draft.output("y", realType);
  draft.declare({"x", Sharing::Scratch, realType});
  addPiece(draft, draft.pick({"$x = 10**mod($value, 10)\n $y(i) = log10($x)",
                              "$x = 10**mod($value, 10)\n $y(i) = ceiling(log10($x))",
                              "$x = mod($value, 20)\n $y(i) = 2.0_wp**$x",
                              "$x = mod($value, 10)\n $y(i) = 10.0_wp**$x",
                              "$x = $value\n $y(i) = $x**real(2 + zero, wp)",
                              "$x = $value\n $y(i) = ($x*$x)**(0.5_wp + zero)",
                              "$x = $value\n $y(i) = hypot(3*$x, 4*$x)",
                              "$x = $value/1024\n $y(i) = exp($x) + cos($x) + tanh($x)",
                              "$x = 1 + $value/1024\n $y(i) = log($x) + acos($x)"}));
}

void writeMath(Draft &draft) {
  chooseNest(draft);
  draft.pick({addSameBits, addExactMath})(draft);
}

void writeExceptions(Draft &draft) {
  chooseNest(draft);
  draft.output("x", realType);
  draft.output("y", realType);
  draft.output("out");
  draft.scratch({"k"});
  draft.declare({"raised", Sharing::Implicit, "logical", "(size(ieee_usual))"});
  draft.add(draft.before, R"(
    $x = mod(int($x), 8) - 3
    $y(1:$total) = $y(1:$total) + 1
    !$ call ieee_set_flag(ieee_usual, .false.))");
  if (draft.oneIn(2)) {
    draft.add(draft.before, "!$ call ieee_set_halting_mode(ieee_usual, .true.)");
    draft.add(draft.after, "!$ call ieee_set_halting_mode(ieee_usual, .false.)");
  }
  draft.add(draft.after, R"(
    !$ call ieee_get_flag(ieee_usual, $raised)
    !$ if (any($raised)) error stop 'an exception was raised')");
  addPiece(draft, guardedOperation(draft), Freedom::Skip);
}

} // namespace ompjit::generator

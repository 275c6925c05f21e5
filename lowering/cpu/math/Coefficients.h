// The constants of the math routines. A series starts with its lowest power. Each is a minimax
// polynomial, from Remez's exchange algorithm in 320-bit arithmetic, weighted for the relative
// error of the routine's result. After a coefficient of a series in r^2 was rounded, the higher
// ones were fitted again. A table has rows of `tableColumns` entries, for j from 0 up.
#pragma once

#include "lowering/cpu/math/Expr.h"

namespace ompjit::lowering::cpu::coefficients {

// The numbers are bit patterns, whatever well-known constant they are close to.
// NOLINTBEGIN(modernize-use-std-numbers)
// clang-format off

/// Constants as sums: each part is what the parts before it leave, rounded.
inline constexpr Constants ln2{
  {0x1.62e43p-1, -0x1.05c61p-29},
  {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}};
inline constexpr Constants log10Of2{
  {0x1.344136p-2, -0x1.ec10cp-27},
  {0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59}};
inline constexpr Constants log2OfE{
  {0x1.715476p0, 0x1.4ae0cp-26},
  {0x1.71547652b82fep0, 0x1.777d0ffda0d24p-56}};
inline constexpr Constants log10OfE{
  {0x1.bcb7b2p-2, -0x1.5b235ep-27},
  {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57}};
inline constexpr Constants halfPi{
  {0x1.921fb6p0, -0x1.777a5cp-25, -0x1.ee59dap-50},
  {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110}};

/// The first part has 12 or 38 bits, so that its product with a count of sixteenths is exact.
inline constexpr Constants shortLn2{
  {0x1.62ep-1, 0x1.0bfbe8p-15},
  {0x1.62e42fefap-1, 0x1.cf79abc9e3b3ap-40}};

/// Rows: t, which is 2^(j/16) rounded, and log(2^(j/16) / t).
inline constexpr Constants powersOfTwo{
  {0x1p0, 0x1.0b5586p0, 0x1.172b84p0, 0x1.2387a6p0, 0x1.306fep0, 0x1.3dea64p0, 0x1.4bfdaep0,
   0x1.5ab07ep0, 0x1.6a09e6p0, 0x1.7a1148p0, 0x1.8ace54p0, 0x1.9c4918p0, 0x1.ae89fap0,
   0x1.c199bep0, 0x1.d5818ep0, 0x1.ea4afap0, 0, 0x1.8d96d4p-25, -0x1.9c0c22p-27, 0x1.964902p-25,
   0x1.125002p-25, 0x1.370be4p-25, -0x1.0a3552p-25, -0x1.00d8acp-27, 0x1.26055cp-26,
   -0x1.05cb44p-25, 0x1.67a1cap-28, 0x1.a3b5e4p-28, -0x1.f9c306p-27, -0x1.6961b4p-28,
   -0x1.a5217cp-28, 0x1.61428ep-28},
  {0x1p0, 0x1.0b5586cf9890fp0, 0x1.172b83c7d517bp0, 0x1.2387a6e756238p0, 0x1.306fe0a31b715p0,
   0x1.3dea64c123422p0, 0x1.4bfdad5362a27p0, 0x1.5ab07dd485429p0, 0x1.6a09e667f3bcdp0,
   0x1.7a11473eb0187p0, 0x1.8ace5422aa0dbp0, 0x1.9c49182a3f09p0, 0x1.ae89f995ad3adp0,
   0x1.c199bdd85529cp0, 0x1.d5818dcfba487p0, 0x1.ea4afa2a490dap0, 0, 0x1.79aa65d837b6cp-54,
   -0x1.01b15eaa59348p-55, 0x1.68efde3a8a894p-54, 0x1.34d754db0abb6p-55, 0x1.59f48a72a4c6dp-55,
   0x1.690cebb7aafbp-56, 0x1.063e1e21c5409p-54, -0x1.3b3efbf5e2229p-54, -0x1.b32dcb94da51dp-56,
   0x1.db72fc1f0eab4p-55, 0x1.1affc2b91ce27p-56, 0x1.c1a7792cb3387p-55, 0x1.36eae30af0cb3p-56,
   0x1.4a385a63d07a7p-56, -0x1.ff7128fd391f1p-55}};

/// (e^r - 1 - r) / r^2 for |r| <= log(2) / 32, with the least error in e^r.
inline constexpr Constants expSeries{
  {0x1.000224p-1, 0x1.555764p-3},
  {0x1.0000000000005p-1, 0x1.555555548df9ep-3, 0x1.555555545f6a9p-5, 0x1.11123bd9de2e9p-7,
   0x1.6c185dc0e14edp-10}};

/// The same, with the least relative error in e^r - 1.
inline constexpr Constants closeExpSeries{
  {0x1p-1, 0x1.55570ap-3, 0x1.555706p-5},
  {0x1.0000000000003p-1, 0x1.5555555555559p-3, 0x1.55555554abd8bp-5, 0x1.111111108d9a4p-7,
   0x1.6c1820b5f8911p-10, 0x1.a01b8b4dc73acp-13}};

/// Rows: c, and -log(c) in two parts, of which the first is a multiple of 2^-16 or 2^-42. Among the
/// numbers so short that m * c - 1 is exact for every m within 1/32 of 1 + j/16, c makes it least.
inline constexpr Constants logarithms{
  {0x1p0, 0x1.ep-1, 0x1.c8p-1, 0x1.bp-1, 0x1.98p-1, 0x1.88p-1, 0x1.7p-1, 0x1.6p-1, 0x1.58p-1,
   0x1.48p-1, 0x1.38p-1, 0x1.3p-1, 0x1.28p-1, 0x1.18p-1, 0x1.1p-1, 0x1.08p-1, 0, 0x1.086p-4,
   0x1.da7p-4, 0x1.5bf8p-3, 0x1.d1p-3, 0x1.1178p-2, 0x1.522cp-2, 0x1.7fbp-2, 0x1.973cp-2,
   0x1.c8p-2, 0x1.fb34p-2, 0x1.0ae8p-1, 0x1.188ep-1, 0x1.3502p-1, 0x1.43dap-1, 0x1.5322p-1, 0,
   -0x1.9d2988p-18, 0x1.3b1c22p-19, -0x1.fca55ep-18, 0x1.bf932ap-18, 0x1.d044fcp-19,
   -0x1.1f8c76p-18, -0x1.7109fap-20, -0x1.cbcecap-18, -0x1.8e2eaap-20, 0x1.8af7a4p-18,
   -0x1.23a5f6p-18, 0x1.c81e48p-18, 0x1.15b3b2p-18, -0x1.a0db88p-26, 0x1.c4d0dp-18},
  {0x1p0, 0x1.ep-1, 0x1.c8p-1, 0x1.bp-1, 0x1.98p-1, 0x1.88p-1, 0x1.7p-1, 0x1.6p-1, 0x1.58p-1,
   0x1.48p-1, 0x1.38p-1, 0x1.3p-1, 0x1.28p-1, 0x1.18p-1, 0x1.1p-1, 0x1.08p-1, 0,
   0x1.08598b59e4p-4, 0x1.da72763844p-4, 0x1.5bf406b544p-3, 0x1.d1037f2656p-3, 0x1.1178e8227ep-2,
   0x1.522ae0738ap-2, 0x1.7fafa3bd81p-2, 0x1.973a343135p-2, 0x1.c7ff9c7455p-2, 0x1.fb358af7a5p-2,
   0x1.0ae76e2d058p-1, 0x1.188ee40f24p-1, 0x1.35028ad9d9p-1, 0x1.43d9ff2f92p-1,
   0x1.5322e268678p-1, 0, -0x1.7e5dd7009902cp-46, 0x1.a89401fa71733p-46, -0x1.27023eb68981cp-46,
   -0x1.84a7e75b6f6e4p-47, 0x1.1ef78ce2d07f2p-44, 0x1.ebe708164c759p-45, 0x1.46fb79bf6d4cbp-44,
   0x1.ab73b16bf4984p-44, 0x1.324911f56db29p-44, -0x1.def40b87d36d9p-44, -0x1.82de51de06076p-44,
   -0x1.accec41d52e6cp-44, -0x1.bd1f01ab60655p-44, 0x1.e267b0b7efae1p-44, 0x1.5ccc45d257531p-47}};

/// (log(1 + r) - r) / r^2 for -0.0342 <= r <= 1/32.
inline constexpr Constants logSeries{
  {-0x1.fffffcp-2, 0x1.55551ap-2, -0x1.003864p-2, 0x1.9c67ecp-3},
  {-0x1p-1, 0x1.55555555554ccp-2, -0x1.fffffffffbd84p-3, 0x1.9999999bfff67p-3,
   -0x1.5555559abbdb3p-3, 0x1.24922e36e1dc8p-3, -0x1.fffcc36a4249bp-4, 0x1.c80cc2212bd24p-4,
   -0x1.a031cc25aff4fp-4}};

/// (sin(r) - r) / r^3 as a polynomial in r^2, for |r| up to a little over pi/4.
inline constexpr Constants sinSeries{
  {-0x1.555544p-3, 0x1.1106b8p-7, -0x1.99144p-13},
  {-0x1.5555555555549p-3, 0x1.111111110f893p-7, -0x1.a01a019c124ep-13, 0x1.71de3576f39ebp-19,
   -0x1.ae5e64d7a07bdp-26, 0x1.5d926bfdb2651p-33}};

/// (cos(r) - 1 + r^2/2) / r^4, likewise.
inline constexpr Constants cosSeries{
  {0x1.55554ap-5, -0x1.6c0c1ap-10, 0x1.99e0dep-16},
  {0x1.555555555554cp-5, -0x1.6c16c16c15213p-10, 0x1.a01a019cbd56p-16, -0x1.27e4f810b8e08p-22,
   0x1.1ee9efad8e063p-29, -0x1.8fb03574b74cap-37}};

/// (asin(r) - r) / r^3 as a polynomial in r^2, for |r| <= 1/2.
inline constexpr Constants asinSeries{
  {0x1.55554cp-3, 0x1.3338aap-4, 0x1.6ca7dcp-5, 0x1.04cd0ep-5, 0x1.d589bp-7, 0x1.349e6ep-5},
  {0x1.5555555555578p-3, 0x1.333333332df05p-4, 0x1.6db6db722ba1dp-5, 0x1.f1c71a8bce39cp-6,
   0x1.6e8bdfd956e24p-6, 0x1.1c49df6f9def7p-6, 0x1.ca21173c74d28p-7, 0x1.75794d04bc8f5p-7,
   0x1.617f5ad415494p-7, 0x1.e21cb31b014a4p-9, 0x1.64c122febf494p-6, -0x1.5992cc29d1903p-6,
   0x1.0bc2e88f038eep-5}};

/// The tables that follow hold a polynomial in the distance from each of 16 centres. Their rows are
/// the leading parts of the first two coefficients, what remains of those, and the other
/// coefficients.
///
/// atan(x) on [0, 1], with centres `atanStep` apart.
inline constexpr Constants atanPieces{
  {0, 0x1.0f99eap-4, 0x1.0e6adcp-3, 0x1.92ba38p-3, 0x1.09dc5ap-2, 0x1.4845a8p-2, 0x1.84422cp-2,
   0x1.bd9282p-2, 0x1.f40ddp-2, 0x1.13cfcp-1, 0x1.2c2216p-1, 0x1.430328p-1, 0x1.587d82p-1,
   0x1.6c9f78p-1, 0x1.7f79eap-1, 0x1.911f36p-1, 0x1p0, 0x1.fdc088p-1, 0x1.f72012p-1,
   0x1.ec7492p-1, 0x1.de418p-1, 0x1.cd28dap-1, 0x1.b9dac2p-1, 0x1.a5066ap-1, 0x1.8f4e3p-1,
   0x1.793fcep-1, 0x1.635062p-1, 0x1.4ddbbcp-1, 0x1.3925e2p-1, 0x1.255df2p-1, 0x1.12a192p-1,
   0x1.01008p-1, 0, 0x1.8018d4p-30, 0x1.973894p-28, -0x1.8c382p-30, -0x1.05d33ap-27,
   0x1.33ac88p-28, -0x1.c7fe04p-28, -0x1.abbb5ep-30, 0x1.6ad792p-27, -0x1.38e4e2p-27,
   -0x1.fc6b0cp-29, 0x1.c9898p-26, -0x1.17bb8ep-30, 0x1.573c9ap-27, 0x1.9741a2p-26,
   -0x1.cce07p-26, -0x1.06cca8p-29, -0x1.516a0cp-26, -0x1.875066p-26, 0x1.1f9a8ep-27,
   0x1.105304p-27, 0x1.d02e66p-29, 0x1.6558ecp-28, -0x1.2d135ap-26, 0x1.e4d80cp-28,
   0x1.ae870ap-30, 0x1.5daf5ap-26, 0x1.80018ep-26, 0x1.11382p-26, -0x1.8d4b96p-26, 0x1.e03706p-27,
   -0x1.d6eceep-31, 0x1.eced98p-20, -0x1.0d9be8p-4, -0x1.06a694p-3, -0x1.7971c4p-3,
   -0x1.daa7fcp-3, -0x1.13d472p-2, -0x1.2fdd1ap-2, -0x1.41df2ep-2, -0x1.4ae112p-2, -0x1.4c40a6p-2,
   -0x1.477c9ap-2, -0x1.3e0b14p-2, -0x1.313ee6p-2, -0x1.223998p-2, -0x1.11e724p-2, -0x1.00ffeep-2,
   -0x1.559db8p-2, -0x1.4c23c2p-2, -0x1.32897p-2, -0x1.0b69c8p-2, -0x1.b67dacp-3, -0x1.4ddd04p-3,
   -0x1.cbdad8p-4, -0x1.0b7308p-4, -0x1.8f0e3cp-6, 0x1.34f098p-7, 0x1.25d584p-5, 0x1.c60b76p-5,
   0x1.1a62dcp-4, 0x1.3d22d8p-4, 0x1.4f7326p-4, 0x1.557d9cp-4, 0x1.b374dp-7, 0x1.02ba2ep-4,
   0x1.eed43ep-4, 0x1.4e371cp-3, 0x1.8034d2p-3, 0x1.8dc61cp-3, 0x1.7c8cf4p-3, 0x1.55347cp-3,
   0x1.20fd1ep-3, 0x1.d01a08p-4, 0x1.610a3ep-4, 0x1.f95822p-5, 0x1.4e1e02p-5, 0x1.859916p-6,
   0x1.5832fp-7, 0x1.38461p-9},
  {0, 0x1.0f99ea71d52a7p-4, 0x1.0e6adccf40882p-3, 0x1.92ba37d050272p-3, 0x1.09dc597d86362p-2,
   0x1.4845a84d0c21bp-2, 0x1.84422b8df95d7p-2, 0x1.bd9281e528192p-2, 0x1.f40dd0b541418p-2,
   0x1.13cfbfb1b056ep-1, 0x1.2c2215e024466p-1, 0x1.430328e4b26d6p-1, 0x1.587d81f732fbbp-1,
   0x1.6c9f7855c3198p-1, 0x1.7f79eacb97898p-1, 0x1.911f35199833bp-1, 0x1p0, 0x1.fdc089a49d2a9p-1,
   0x1.f720132978badp-1, 0x1.ec749390b6afep-1, 0x1.de4180d8b5ae6p-1, 0x1.cd28da0decfadp-1,
   0x1.b9dac19ba64d6p-1, 0x1.a506688478403p-1, 0x1.8f4e2f2efd135p-1, 0x1.793fccf9bee6cp-1,
   0x1.635061ad38dap-1, 0x1.4ddbbbde829f5p-1, 0x1.3925e1cd28c98p-1, 0x1.255df0a431fbdp-1,
   0x1.12a1920604825p-1, 0x1.01007fffbfbfep-1, 0, -0x1.8ed273b349588p-61, -0x1.e17d2f9206e86p-57,
   -0x1.162f89512dafp-57, 0x1.60b71fa9d7dc3p-56, 0x1.1e5ffe365dddbp-56, 0x1.d92838a9cada8p-56,
   -0x1.48f5540831f4cp-56, -0x1.a02828b7a1042p-57, 0x1.31918ca1262d8p-55, -0x1.485e142c0d1d1p-59,
   -0x1.1317827b6e55bp-55, -0x1.5e94ea637c7b4p-56, 0x1.c057706f3b829p-56, 0x1.fd3cc0653bfdcp-55,
   0x1.3ae8d5d92caaep-57, -0x1.b7569eaffe2e1p-68, 0x1.a651b5c37796ap-55, 0x1.c6c9b6c64e438p-55,
   0x1.bbfcc3c837b7bp-58, 0x1.83ba51e994144p-56, -0x1.154086d5cca38p-56, -0x1.3fb6e2df20d76p-58,
   -0x1.6aa21c0c1aac7p-55, -0x1.6581821ec29aap-56, -0x1.e4fd6d451261cp-55, -0x1.9585e1fc238d3p-57,
   -0x1.397dd4fead06dp-56, 0x1.c85dec8b25fe8p-55, 0x1.da7afb34d2c95p-55, -0x1.c3f86cd8f25c3p-58,
   0x1.2257d7e7d9e48p-65, 0x1.fa8e21ec0b30dp-56, -0x1.0d9de9da73bb4p-4, -0x1.06a70011b803p-3,
   -0x1.7971fe659b251p-3, -0x1.daa81c655a4d5p-3, -0x1.13d4793bb8db2p-2, -0x1.2fdd1c390a615p-2,
   -0x1.41df2b430f509p-2, -0x1.4ae10df24b31cp-2, -0x1.4c40a12f7e54bp-2, -0x1.477c9567a6663p-2,
   -0x1.3e0b0f9417119p-2, -0x1.313ee1af2c618p-2, -0x1.223995648fb13p-2, -0x1.11e721dfe6b99p-2,
   -0x1.00fffefebf4p-2, -0x1.55555555556d7p-2, -0x1.4c669d13eb617p-2, -0x1.32c01802fd0dp-2,
   -0x1.0b8e2c6b05d4p-2, -0x1.b69e919750822p-3, -0x1.4dd98bfb5cb73p-3, -0x1.cb9adc0e9948cp-4,
   -0x1.0b0dfb173a6dp-4, -0x1.8d31fd73649ap-6, 0x1.38be8839d478ep-7, 0x1.26b901535b195p-5,
   0x1.c6d292deef77cp-5, 0x1.1ab59c7f683cfp-4, 0x1.3d64afada883fp-4, 0x1.4fa57d5fcbacep-4,
   0x1.55514ea5aaa01p-4, 0x1.c417680b13f82p-38, 0x1.0a137784ebd6ep-4, 0x1.f24deb52f59bfp-4,
   0x1.4f520f017406dp-3, 0x1.80ee69db7cd2cp-3, 0x1.8e33f994b9226p-3, 0x1.7cc28fddcd557p-3,
   0x1.553d971ae1543p-3, 0x1.20e80b7670b79p-3, 0x1.cfcb6361fbe71p-4, 0x1.60ab1510d81f1p-4,
   0x1.f8958496b7b9cp-5, 0x1.4d693a6fb020bp-5, 0x1.845e421ad6bd6p-6, 0x1.56283e9135fe6p-7,
   0x1.02827ffb8eac9p-11, 0x1.99999978a1a86p-3, 0x1.7f0e77bc89fadp-3, 0x1.35b1608a80feep-3,
   0x1.9c039404dbda2p-4, 0x1.740d7671eaf99p-5, -0x1.43d59b3ddf6dp-8, -0x1.69f3919b45d6dp-5,
   -0x1.1da42d183ce6ep-4, -0x1.5092725282ca6p-4, -0x1.581003fb6ec5ap-4, -0x1.4165ba02ec844p-4,
   -0x1.193ebb7721ceap-4, -0x1.d37d639188674p-5, -0x1.73ea9843cee7bp-5, -0x1.1c4b5f0b433acp-5,
   -0x1.a1a59966ef889p-6, 0x1.55d22aae38339p-24, -0x1.050602191be6bp-4, -0x1.cd2bbee096ba5p-4,
   -0x1.18cd85ab5c5dcp-3, -0x1.162be77ef23fcp-3, -0x1.d420de21f0ffbp-4, -0x1.4e6993437466bp-4,
   -0x1.805575e6a1a69p-5, -0x1.1008d38b34ee1p-6, 0x1.8b31283a2c0ccp-8, 0x1.4ec6667449728p-6,
   0x1.c66098912521ap-6, 0x1.e79839b4ced2bp-6, 0x1.d0deb46584364p-6, 0x1.9b642a3b08623p-6,
   0x1.59554fddd5716p-6, -0x1.249445e191c7ep-3, -0x1.019ed75af7d43p-3, -0x1.4b930dc23a3e9p-4,
   -0x1.8a594c62b7b4p-6, 0x1.c212afab72103p-6, 0x1.fa09c1856315ep-5, 0x1.34ae17a83a5e4p-4,
   0x1.25b3356a6f2c9p-4, 0x1.d7981f6311476p-5, 0x1.44ddd785f6ca1p-5, 0x1.74c8aebd90526p-6,
   0x1.31e9d73be8d3p-7, 0x1.129c18ffc06fep-14, -0x1.670bcf13a538fp-8, -0x1.0badefd20c413p-7,
   -0x1.247b5168f151ap-7, 0x1.a2ba338321632p-14, 0x1.fbb001497b40cp-5, 0x1.9e9c25045655cp-4,
   0x1.b553518061b7ep-4, 0x1.547bb32067062p-4, 0x1.6fb62f6b93e85p-5, 0x1.f07d97ed1e225p-8,
   -0x1.363468cdaad39p-6, -0x1.05ba90a208e3fp-5, -0x1.1544410cb5e51p-5, -0x1.da95879f08f9bp-6,
   -0x1.5db9241917029p-6, -0x1.c17eadc95149cp-7, -0x1.e91e5071bf90ap-8, -0x1.871b29563f75ep-9,
   -0x1.96811f8db9432p-14, 0x1.c235097bec669p-4, 0x1.724fdaaf8d6ddp-4, 0x1.3cbe59f625b6ap-5,
   -0x1.2877f6dbcebf7p-6, -0x1.ce02babad63d7p-5, -0x1.125c8e2208bcdp-4, -0x1.c3a0f768ae983p-5,
   -0x1.0e12c44156263p-5, -0x1.7576e36530bbap-7, 0x1.eac5876054f3bp-9, 0x1.763f9ee4d15d4p-7,
   0x1.b46084a133753p-7, 0x1.83ede739a38d1p-7, 0x1.26c110ce30662p-7, 0x1.8c6272cadc1cp-8,
   0x1.0a6628136e5ffp-8}};
inline constexpr double atanStep = 17. / 256;

/// erf(x) up to where it rounds to 1, with centres `erfStep` apart.
inline constexpr Constants erfPieces{
  {0, 0x1.2bd9dcp-2, 0x1.1855a6p-1, 0x1.7b0058p-1, 0x1.bbef1p-1, 0x1.e11a3ep-1, 0x1.f39bc2p-1,
   0x1.fb9f6p-1, 0x1.fea422p-1, 0x1.ffa14ap-1, 0x1.ffe96ap-1, 0x1.fffb4ap-1, 0x1.ffff24p-1,
   0x1.ffffdep-1, 0x1.fffffcp-1, 0x1p0, 0x1.20dd76p0, 0x1.0d2fa6p0, 0x1.b3aafcp-1, 0x1.32281ep-1,
   0x1.75a91cp-2, 0x1.8c0732p-3, 0x1.6c7e64p-4, 0x1.2351c2p-5, 0x1.94624cp-7, 0x1.e7744ap-9,
   0x1.fe41dcp-11, 0x1.cfd4cep-13, 0x1.6e23bp-15, 0x1.f5f89ap-18, 0x1.2acfb2p-20, 0x1.34ed12p-23,
   0, -0x1.e4a15cp-27, -0x1.5bfe0ap-32, -0x1.ce9d46p-27, -0x1.07d1ep-27, 0x1.1a02c8p-26,
   0x1.0b970cp-27, -0x1.7198f8p-26, -0x1.ca7cdcp-27, -0x1.6f5a42p-26, 0x1.e2813ap-27,
   0x1.085cb8p-28, 0x1.b513b8p-28, -0x1.f4b0f6p-26, -0x1.b6e774p-26, -0x1.2d2c08p-26,
   -0x1.f70f48p-25, -0x1.f5b3b8p-26, 0x1.d5c10ep-26, 0x1.23de3cp-26, -0x1.fdb4a2p-27,
   0x1.3c1c36p-28, -0x1.09964p-32, -0x1.69336ap-30, 0x1.193dap-36, -0x1.7b32fp-37,
   -0x1.a602d8p-38, -0x1.50667cp-38, -0x1.1d9dc6p-40, 0x1.129ca6p-45, 0x1.177936p-47,
   -0x1.0b2cfcp-50, -0x1.4b5c56p-25, -0x1.1e0298p-2, -0x1.cee5acp-2, -0x1.e7eff2p-2,
   -0x1.8d03aep-2, -0x1.06fcc8p-2, -0x1.2274b8p-3, -0x1.0ed602p-4, -0x1.ada87p-6, -0x1.23547ep-7,
   -0x1.52d7b2p-9, -0x1.52d06p-11, -0x1.23c456p-13, -0x1.b1576p-16, -0x1.15ccdcp-18,
   -0x1.33b7fp-21, -0x1.812664p-2, -0x1.34435cp-2, -0x1.fa04d4p-4, 0x1.b8daeep-5, 0x1.3952acp-3,
   0x1.4db286p-3, 0x1.efba46p-4, 0x1.1f2d2p-4, 0x1.0ea58ap-5, 0x1.a7af3ap-7, 0x1.16be72p-8,
   0x1.36a148p-10, 0x1.26af2cp-12, 0x1.ddb59ap-15, 0x1.4bb982p-17, 0x1.8ba41ep-20,
   -0x1.c84d78p-14, 0x1.1084c8p-3, 0x1.77cc7ep-3, 0x1.196184p-3, 0x1.88e9b8p-5, -0x1.72218cp-6,
   -0x1.92c70ep-5, -0x1.61681ep-5, -0x1.afe856p-6, -0x1.99561ap-7, -0x1.39bfc8p-8,
   -0x1.8d5f72p-10, -0x1.a511fcp-12, -0x1.7856a2p-14, -0x1.1d4cf8p-16, -0x1.73ea0ep-19,
   0x1.d4a988p-4, 0x1.3622eep-4, -0x1.bb3f3p-10, -0x1.e639dap-5, -0x1.0de5eep-4, -0x1.2e0828p-5,
   -0x1.515f5cp-8, 0x1.64fc66p-7, 0x1.978ca8p-7, 0x1.08809p-7, 0x1.f63b3cp-9, 0x1.771fd6p-10,
   0x1.c77eccp-12, 0x1.c9b51p-14, 0x1.80df2ep-16, 0x1.e189e8p-19, -0x1.5bf03cp-7, -0x1.52840ap-5,
   -0x1.8be692p-5, -0x1.55479cp-6, 0x1.55310ep-7, 0x1.6b2152p-6, 0x1.01720cp-6, 0x1.34bccep-8,
   -0x1.cee7c4p-10, -0x1.93083ap-9, -0x1.12eb22p-9, -0x1.011628p-10, -0x1.70578p-12,
   -0x1.a69ca6p-14, -0x1.8d519p-16, -0x1.bbd7ccp-18},
  {0, 0x1.ad68966569a87p-2, 0x1.762870f720c6fp-1, 0x1.ce1962c0e0d8bp-1, 0x1.f21c9f12f0677p-1,
   0x1.fd0f5317f582fp-1, 0x1.ff87b1913e853p-1, 0x1.fff18ebe2b0e1p-1, 0x1.fffeb3ebb267bp-1,
   0x1.ffffe9bf4098cp-1, 0x1.fffffee3cc32cp-1, 0x1.fffffff57632dp-1, 0x1.ffffffffb5be5p-1,
   0x1.fffffffffe7cp-1, 0x1.fffffffffffa2p-1, 0x1.fffffffffffffp-1, 0x1.20dd750429b6dp0,
   0x1.eff8c4b1375dbp-1, 0x1.39ccc1b136d5ap-1, 0x1.24a55399ea239p-2, 0x1.92470a61b6965p-4,
   0x1.978ae8b55ce1bp-6, 0x1.30499b503957fp-8, 0x1.4ee1429bf7ccp-11, 0x1.0f9e1b4dd36e1p-14,
   0x1.44ba864670881p-18, 0x1.1e1e857adc549p-22, 0x1.7397c5a66e2ffp-27, 0x1.63ac6b4edcd1bp-32,
   0x1.f5cc77180b32fp-38, 0x1.04e15ecc8715dp-43, 0x1.8fd4e018c3fd6p-50, 0, -0x1.c75afeeae8182p-56,
   0x1.14e046afbd9e3p-55, 0x1.198ba11ce304dp-55, -0x1.8cc07633c941cp-58, -0x1.c81b3773d59eep-55,
   -0x1.3c17c67da25fdp-56, -0x1.98b0ae33fc5d5p-57, 0x1.e466e24ac94b5p-57, -0x1.4c94489869eb7p-55,
   0x1.e42a30dd7b20ep-56, 0x1.933a4ce5c7aaap-59, -0x1.729d7b4bafce6p-56, -0x1.b5336f0a883d5p-57,
   0x1.d0750957e1948p-57, -0x1.a4702e8e93824p-58, 0x1.1ae1e83aa474ap-56, 0x1.e6dc1a5ec9b52p-56,
   0x1.22354e184937ap-58, 0x1.04e867c204e35p-57, 0x1.eea6f47c8feadp-58, -0x1.94149a4b588ap-65,
   -0x1.42db1b632ba86p-62, 0x1.6eb369ba05ea6p-66, -0x1.21565b4890cf5p-68, -0x1.a7ebade176536p-72,
   -0x1.61f961ff6f5b6p-77, 0x1.74b6b97d084f4p-82, -0x1.a08046b82fe19p-86, 0x1.0ef8527c89327p-94,
   0x1.7994a107ff23dp-97, 0x1.835bd50f54d6fp-104, 0x1.6db813f8e3ceap-61, -0x1.837a59aa733fcp-2,
   -0x1.ea4feea4e5aedp-2, -0x1.56f1bdf85e61fp-2, -0x1.3a47801c56a46p-3, -0x1.8dfda7411cb56p-5,
   -0x1.649642020335ep-7, -0x1.c9d7f9113cbf3p-10, -0x1.a8670aa99a4c6p-13, -0x1.1d67f003e9262p-16,
   -0x1.1769ce59fbdcp-20, -0x1.8f2c0951c4065p-25, -0x1.a0ce0dc03a645p-30, -0x1.3e8649980cceap-35,
   -0x1.64ac1f98b32f3p-41, -0x1.24d86a231b00ep-47, -0x1.812746b0379eap-2, -0x1.cb7bf78e2de98p-3,
   0x1.715e595343481p-5, 0x1.54c0d66d77646p-3, 0x1.0453f90d3bd25p-3, 0x1.c24b2053e3387p-5,
   0x1.fa73d7eb1b769p-7, 0x1.85661421616c2p-9, 0x1.a3737e2a2f13ep-12, 0x1.40ee07ac5047fp-15,
   0x1.5fe5d475615ep-19, 0x1.161fb53919f77p-23, 0x1.3e380dd749b71p-28, 0x1.085b866160d7ap-33,
   0x1.3fa8302938d92p-39, 0x1.19d11ff2c57eap-45, 0x1.5da57a2082555p-46, 0x1.5c0fc7760d012p-3,
   0x1.22cdbdb4d04bfp-3, 0x1.cf82bac1bb443p-7, -0x1.8a7c6a2399216p-5, -0x1.33137b26e0af7p-5,
   -0x1.daa3005c29169p-7, -0x1.c812e602cbadbp-9, -0x1.24544f02d8f16p-11, -0x1.02488b68b0484p-14,
   -0x1.405da0482e444p-18, -0x1.1a2239f47c0d5p-22, -0x1.638bc504d3388p-27, -0x1.425699588562ep-32,
   -0x1.a62b71205b819p-38, -0x1.909da674c0dap-44, 0x1.ce2f21a02f118p-4, 0x1.4dd7b2ce04967p-5,
   -0x1.da50ae54a16a6p-5, -0x1.cf38b9994f43ap-5, -0x1.075c088022d04p-7, 0x1.a342ba0e7b71p-7,
   0x1.250942c3105ddp-7, 0x1.7e02d8bc34fa3p-9, 0x1.2e7e763d3f5d5p-11, 0x1.3b124fb17e2bp-14,
   0x1.bfc96a9265fbfp-18, 0x1.bb32ded210e15p-22, 0x1.35753ad8aa24p-26, 0x1.338c49990c73bp-31,
   0x1.b5c6197d1e27bp-37, 0x1.c055dfb39eb05p-43, 0x1.50b1915af1d9fp-35, -0x1.9ebc1ddc67104p-5,
   -0x1.75578f4ee4a25p-6, 0x1.2c17270471d2bp-6, 0x1.16f9c9c9c83ap-6, 0x1.b4bbc4ecf53cap-10,
   -0x1.997578d34e607p-9, -0x1.c522939468796p-10, -0x1.da496e4b9f1dcp-12, -0x1.2c5950469fba6p-14,
   -0x1.f19ff61053fdbp-18, -0x1.17c6eec616d5fp-21, -0x1.b41f30c978b93p-26, -0x1.dd9c4654424f1p-31,
   -0x1.72de1aecc4ab1p-36, -0x1.9b1ebad4d0769p-42, -0x1.b82ce3f8ff4a4p-6, -0x1.099777f80c0ebp-8,
   0x1.35331b6624921p-6, 0x1.e06b844906de9p-8, -0x1.74c2fca8a9e9p-8, -0x1.04937e802f383p-8,
   -0x1.3903db4999945p-15, 0x1.583413abf0196p-11, 0x1.176cf6597b49ap-12, 0x1.c5586b36d4d5dp-15,
   0x1.c0c4db8785332p-18, 0x1.22b6eec41a4a6p-21, 0x1.fe694c77fb30fp-26, 0x1.35de34acca523p-30,
   0x1.07aeb475b5ea5p-35, 0x1.3d70e5e735f9p-41, 0x1.a4dcc0ca3ff39p-27, 0x1.707483668683cp-7,
   0x1.39c83a749ebefp-10, -0x1.8df7e61877315p-8, -0x1.760c7a749915bp-10, 0x1.9f5a291e41847p-10,
   0x1.6a6d8b6e5c64bp-11, -0x1.48c1da56c9dd8p-14, -0x1.d2ac758b254aep-14, -0x1.0dba1d04c8e78p-15,
   -0x1.4b9dea696f8eep-18, -0x1.f8ada27d17b8p-22, -0x1.f8afe18341134p-26, -0x1.5638968e00c04p-30,
   -0x1.40c7e71fef0cep-35, -0x1.a4f25cc3d3174p-41, 0x1.5659c2dd0f3f1p-8, -0x1.8a60e04ecf934p-13,
   -0x1.fc371a4a2b739p-9, 0x1.471e57cd780bbp-13, 0x1.a3cdc18d1b8ddp-10, 0x1.665686fae2f4bp-14,
   -0x1.71ebcf63ec5bdp-12, -0x1.4fa98e0cc0a38p-14, 0x1.aafde48f387e2p-16, 0x1.ea4b985b78b27p-17,
   0x1.9133d3c508a5bp-19, 0x1.70d7637d81b8fp-22, 0x1.aa778f5a56bfp-26, 0x1.45ee89461fc0ep-30,
   0x1.528f975ac5b64p-35, 0x1.e6880bbcb0c0fp-41, 0x1.b757277e28b3dp-21, -0x1.040deb35bec7fp-9,
   0x1.9bf3fac171ec8p-12, 0x1.1167fdbcefaaap-10, -0x1.02ab9bec34dd9p-12, -0x1.4a60a1e6088d6p-12,
   0x1.642c2bf265e1p-15, 0x1.e41339349e18ap-15, 0x1.0408779475f02p-18, -0x1.31e894c4ad56ep-18,
   -0x1.8717bc1bec4b2p-20, -0x1.c6752ba3a05b4p-23, -0x1.35f56d109e4e5p-26, -0x1.0defa8c168ff8p-30,
   -0x1.38c3040ab6e47p-35, -0x1.ef64c1a48c876p-41, -0x1.c21552c9eaef5p-11, 0x1.6783d5ccacac6p-13,
   0x1.2f60d9f09d872p-11, -0x1.03b625b0d8f4p-12, -0x1.9293b9e589401p-13, 0x1.9a8f60bfcf1cfp-14,
   0x1.4c802dca042fep-15, -0x1.058fa2791aeb9p-16, -0x1.ab42a0ae93ea5p-18, 0x1.187073ada3217p-21,
   0x1.24ec987b708ffp-21, 0x1.d4be5d687904dp-24, 0x1.84e3bb2464cbp-27, 0x1.87fa68759ccf8p-31,
   0x1.ff7e18441ba3fp-36, 0x1.ba5c5a65ca1aep-41, 0x1.4b50a6f1f2de2p-17, 0x1.2a8f22793cbbdp-12,
   -0x1.13ede11baace8p-13, -0x1.c8df33f09932fp-14, 0x1.674bc4638da2dp-14, 0x1.1103511d3ac45p-16,
   -0x1.6aebbe3442aa8p-16, -0x1.d7ff67d3120d8p-20, 0x1.6b06b4013804ap-19, 0x1.a9de5a578a21ep-22,
   -0x1.1c2975d619936p-23, -0x1.8f895022979d5p-25, -0x1.add152fe45818p-28, -0x1.036a988ed770dp-31,
   -0x1.86ddcb0eb17c1p-36, -0x1.6d46ca5a4e82dp-41, 0x1.c23dcea536cd4p-14, -0x1.45fd998bce5a3p-15,
   -0x1.10759857001d2p-14, 0x1.c0fc573893223p-15, 0x1.ab95f89400195p-18, -0x1.33d354a623419p-16,
   0x1.237946c5d9666p-19, 0x1.82fb482d10742p-19, -0x1.a86ea1bdf3e33p-22, -0x1.2f9552944605dp-22,
   0x1.5e9eb8cf33b8fp-29, 0x1.02dd1e71478c9p-26, 0x1.88e054814b7e5p-29, 0x1.210a014055ee4p-32,
   0x1.f7659ce1d596ap-37, 0x1.61b5cb9db5d7p-41}};
inline constexpr Constants erfStep{{17. / 64}, {25. / 64}}, erfLimit{{4}, {6}};

/// erfc(x) * e^(x^2) on [0, 28]. The centres are the x for which x + 2 has three bits.
inline constexpr Constants erfcPieces{
  {0x1p0, 0x1.3b3bc4p-1, 0x1.b5d878p-2, 0x1.494dbp-2, 0x1.058672p-2, 0x1.6e9828p-3, 0x1.18932cp-3,
   0x1.c5723ap-4, 0x1.7c0348p-4, 0x1.1ea8c4p-4, 0x1.cbe832p-5, 0x1.7fd46cp-5, 0x1.494bb2p-5,
   0x1.005fep-5, 0x1.a3bc12p-6, 0x1.63438cp-6, -0x1.20dd74p0, -0x1.067f26p-1, -0x1.17c4e4p-2,
   -0x1.4f1988p-3, -0x1.b57036p-4, -0x1.bd6ae4p-5, -0x1.094922p-5, -0x1.5d8434p-6, -0x1.ed7f68p-7,
   -0x1.1a5882p-7, -0x1.6c55c8p-8, -0x1.fc477cp-9, -0x1.76712p-9, -0x1.c66186p-10,
   -0x1.30a254p-10, -0x1.b49a78p-11, -0x1.db572ap-37, -0x1.e46412p-28, 0x1.ad5466p-31,
   -0x1.92e6e6p-32, -0x1.22f0fep-28, -0x1.9b23dep-30, -0x1.03705p-31, -0x1.7066a2p-32,
   0x1.274d7p-30, -0x1.149772p-36, -0x1.ba6414p-35, 0x1.77b7dap-31, 0x1.9d4512p-30,
   0x1.200934p-30, 0x1.5dcd88p-34, -0x1.a950cp-35, -0x1.ce4e22p-25, -0x1.37a6d6p-27,
   0x1.70cd7ap-31, -0x1.148424p-29, 0x1.80b8ap-29, -0x1.ab037cp-30, -0x1.ce4812p-31,
   -0x1.2f9952p-31, 0x1.e7d67cp-32, 0x1.ce1808p-34, -0x1.580becp-35, 0x1.728b7cp-34,
   0x1.823c78p-35, 0x1.a9cc3ap-35, 0x1.4f47eep-37, 0x1.57d216p-36, 0x1.ffffeep-1, 0x1.6ff87ap-2,
   0x1.3c273p-3, 0x1.37ea2ap-4, 0x1.5672aap-5, 0x1.043ff8p-6, 0x1.e9413cp-8, 0x1.08cf86p-8,
   0x1.3c775cp-9, 0x1.14109cp-10, 0x1.1f3df4p-11, 0x1.4f67f6p-12, 0x1.a8b72cp-13, 0x1.920b5cp-14,
   0x1.b9bda4p-15, 0x1.0c15fep-15, -0x1.8124eep-1, -0x1.c6ad6ap-3, -0x1.44837ep-4, -0x1.0dc51ep-5,
   -0x1.fa9c18p-7, -0x1.25906ep-8, -0x1.b8b63ep-10, -0x1.8abc1cp-11, -0x1.9105f6p-12,
   -0x1.0bfdf4p-13, -0x1.c2c90cp-15, -0x1.b92eep-16, -0x1.e08b64p-17, -0x1.633264p-18,
   -0x1.3ff35ep-19, -0x1.48fb6cp-20, 0x1.ffb5cap-2, 0x1.fc7b32p-4, 0x1.33bfeep-5, 0x1.b65008p-7,
   0x1.64a17ep-8, 0x1.40812p-10, 0x1.844874p-12, 0x1.21996cp-13, 0x1.f6608ep-15, 0x1.024422p-16,
   0x1.600926p-18, 0x1.212f74p-19, 0x1.0f3872p-20, 0x1.3946bcp-22, 0x1.cef784p-24, 0x1.9365f2p-25,
   -0x1.319accp-2, -0x1.06023ep-4, -0x1.10f928p-6, -0x1.513b34p-8, -0x1.e15d0ep-10,
   -0x1.53c954p-12, -0x1.4f1eccp-14, -0x1.a2a0f2p-16, -0x1.37c468p-17, -0x1.ee7fecp-20,
   -0x1.11afe4p-21, -0x1.79e3f4p-23, -0x1.31e6aap-24, -0x1.13f0c8p-26, -0x1.4ea4dcp-28,
   -0x1.ee4edp-30, 0x1.3c98b4p-3, 0x1.01e2a6p-5, 0x1.d17bfp-8, 0x1.f5d0aep-10, 0x1.33adcep-11,
   0x1.6972bp-14, 0x1.21b78p-16, 0x1.2ed6aap-18, 0x1.79bb4ep-20, 0x1.e397fp-23, 0x1.af9658p-25,
   0x1.f2c022p-27, 0x1.5452p-28, 0x1.f158ep-31, 0x1.eb44bap-33, 0x1.3235e4p-34, -0x1.b6efeap-5,
   -0x1.ce723ep-7, -0x1.7011f6p-9, -0x1.5f281ap-11, -0x1.25f088p-13, -0x1.69f4fep-16,
   -0x1.e078bap-19, -0x1.a92bd8p-21, -0x1.5fecbep-23, -0x1.c8755ep-26, -0x1.4c67d4p-28,
   -0x1.43b732p-30, -0x1.29fcep-32, -0x1.b4b41ep-35, -0x1.625c54p-37, -0x1.76a8c4p-39},
  {0x1p0, 0x1.3b3bc3c98b0f3p-1, 0x1.b5d8780f956b2p-2, 0x1.494daffa2ad68p-2, 0x1.058671b52c776p-2,
   0x1.6e9827d229d2dp-3, 0x1.18932bf08e154p-3, 0x1.c57239e943d1ap-4, 0x1.7c0348489d721p-4,
   0x1.1ea8c4009b459p-4, 0x1.cbe831f997124p-5, 0x1.7fd46c5e0864dp-5, 0x1.494bb2ce2924fp-5,
   0x1.005fe090c5e5dp-5, 0x1.a3bc12161d4ebp-6, 0x1.63438bf2c3ee9p-6, -0x1.20dd750429b6dp0,
   -0x1.067f263ec85e7p-1, -0x1.17c4e3f17c05p-2, -0x1.4f1988444caf7p-3, -0x1.b57034efd3f72p-4,
   -0x1.bd6ae4d14b17p-5, -0x1.094922737431ap-5, -0x1.5d843497d4f3ap-6, -0x1.ed7f66d9d09fep-7,
   -0x1.1a5881c7389ebp-7, -0x1.6c55c82b4b6b8p-8, -0x1.fc477b46d665ap-9, -0x1.76711f8b6cf4dp-9,
   -0x1.c661852c5133ap-10, -0x1.30a253d642e9cp-10, -0x1.b49a775427ef7p-11, -0x1.65386cc80d5c2p-74,
   -0x1.a9c1ab1a4413fp-56, 0x1.8282335f837c3p-58, 0x1.39bec9c4223ddp-56, -0x1.421b4ec28a2c9p-58,
   -0x1.8f4c9ac847b8cp-58, 0x1.09857ba471068p-57, -0x1.0e677eaddbc62p-59, 0x1.c91c497085a7cp-58,
   0x1.e51288c9c5d8fp-59, -0x1.ed80597e60f14p-60, 0x1.890ab10c9c2dap-60, 0x1.56d0a544ff5b3p-59,
   -0x1.4a170324e9e59p-59, -0x1.b352bf5c16ee5p-61, -0x1.1fc73669c7637p-61, -0x1.18886856b83d3p-56,
   -0x1.ff319b6b90504p-55, -0x1.d3e87022ad0d3p-58, 0x1.1edf119e04a92p-57, -0x1.d81fba0c43942p-58,
   -0x1.65b1e32c0bb9ep-60, 0x1.015b1cfe9b65fp-62, 0x1.2a14cfee05e4p-60, 0x1.bc505b6e252a5p-64,
   0x1.6b8033ac1095ap-64, -0x1.129345aa1bf88p-62, 0x1.51e25625aa496p-63, -0x1.ba13baaac56dbp-64,
   -0x1.64280e7017cc2p-64, -0x1.8153b3094472ep-64, -0x1.10733e6dee006p-65, 0x1p0,
   0x1.6ff861544dbfdp-2, 0x1.3c27283c32cc4p-3, 0x1.37ea271bc54bdp-4, 0x1.5672b9ea13df2p-5,
   0x1.043fe1a98c0ccp-6, 0x1.e9412fa33c74bp-8, 0x1.08cf82b79a11cp-8, 0x1.3c7764a81f46cp-9,
   0x1.14108e58a9badp-10, 0x1.1f3df0de32f5ep-11, 0x1.4f67f473cc4f9p-12, 0x1.a8b73429cebd2p-13,
   0x1.920b4fb071805p-14, 0x1.b9bd9f029a792p-15, 0x1.0c15fcc6f7feap-15, -0x1.812746b0379bfp-1,
   -0x1.c6ad7a6f37ba5p-3, -0x1.44837f8906f9p-4, -0x1.0dc51d2941e5fp-5, -0x1.fa9d3ac955ca9p-7,
   -0x1.259061ba85096p-8, -0x1.b8b6382729dfcp-10, -0x1.8abc198707c6fp-11, -0x1.9106a7cd79d7ep-12,
   -0x1.0bfde7c27b0dbp-13, -0x1.c2c9072e92b15p-15, -0x1.b92eddb6a4c28p-16, -0x1.e08bef3ab517ap-17,
   -0x1.63325936575eep-18, -0x1.3ff35b4b9df71p-19, -0x1.48fb6bc697934p-20, 0x1.fffffffffed03p-2,
   0x1.fc9a0570ffcb2p-4, 0x1.33cad0ef5ea0fp-5, 0x1.b65944f34f7c3p-7, 0x1.64907215a04ap-8,
   0x1.409cc2ed40045p-10, 0x1.8457bbe0941fdp-12, 0x1.219f2c33533f9p-13, 0x1.f64cd9c0752a1p-15,
   0x1.0254d2c5cd727p-16, 0x1.60131845d034ep-18, 0x1.21338ab42f2e2p-19, 0x1.0f30b59c0ebcbp-20,
   0x1.3955a9a783b2bp-22, 0x1.cf017aa140a09p-24, 0x1.936a6b39ad21bp-25, -0x1.341f6bc0008fbp-2,
   -0x1.0605940f4bd23p-4, -0x1.10fcf1b563ecp-6, -0x1.513ed76011b86p-8, -0x1.e028e8a57f7cap-10,
   -0x1.53dec9d18c22bp-12, -0x1.4f2981c3ec09p-14, -0x1.a2a81d24d544bp-16, -0x1.370d0641843b5p-17,
   -0x1.ee9dcc241883fp-20, -0x1.11b748bb25cc1p-21, -0x1.79e921ac6cb46p-23, -0x1.3156aeb80e686p-24,
   -0x1.13fdbd8e852fep-26, -0x1.4eabfd67b378dp-28, -0x1.ee543f917868p-30, 0x1.5555554d064d9p-3,
   0x1.f7744f36faa1ep-6, 0x1.c8cb958c7aba3p-8, 0x1.ee705e73626f6p-10, 0x1.369ffa0e1f055p-11,
   0x1.5e739304c700cp-14, 0x1.1ba135ef2dc9fp-16, 0x1.2a41152e3f548p-18, 0x1.7d0e03f8ec019p-20,
   0x1.d6521e1383a56p-23, 0x1.a7aa3a007966fp-25, 0x1.ec3b264b9dbf1p-27, 0x1.56f43e5f36d35p-28,
   0x1.e578451cb9cf1p-31, 0x1.e35421d7ddc24p-33, 0x1.2ea50cffc6003p-34, -0x1.6023e7c7462b9p-4,
   -0x1.c71016ed51298p-7, -0x1.6af2653468202p-9, -0x1.5b0abfdb5e385p-11, -0x1.8382217cd0f4dp-13,
   -0x1.60250f080f3f7p-16, -0x1.d727472c59af3p-19, -0x1.a3193cda44845p-21, -0x1.cde4cef933b5dp-23,
   -0x1.bc4348b0bee88p-26, -0x1.4669c828beb4fp-28, -0x1.3f89d99c09813p-30, -0x1.8046e7a78ce4ep-32,
   -0x1.aa5619743b0c8p-35, -0x1.5ca813fdd71b9p-37, -0x1.724f1c6dde27dp-39, 0x1.55553be839b92p-5,
   0x1.85b0498193cafp-8, 0x1.135262e715b5p-10, 0x1.d4509d0b58e5ep-13, 0x1.d37b9b2a18da7p-15,
   0x1.595f1ac74fe3fp-18, 0x1.806c90e0d1d58p-21, 0x1.228a78911c87dp-23, 0x1.15133db13ed92p-25,
   0x1.a0ed3affb8ea5p-29, 0x1.f4bfef8250077p-32, 0x1.9d8bf91496fdfp-34, 0x1.ad8ce4ff0bddcp-36,
   0x1.75d9d3b713a5ep-39, 0x1.f6830e768a899p-42, 0x1.c4c5dc1ca1465p-44, -0x1.3901ca6bdaca8p-6,
   -0x1.3de74e23dcdaep-9, -0x1.908242da5febbp-12, -0x1.30c0f9e11a355p-14, -0x1.115ccd76e9888p-16,
   -0x1.4b151e871fa09p-20, -0x1.345f3c6ab7249p-23, -0x1.8dabdd21df417p-26, -0x1.491b56fa24bf6p-28,
   -0x1.84c8df4d6e7e6p-32, -0x1.7e6d05940521ep-35, -0x1.0ac37ffee20dbp-37, -0x1.df04816e1a6b9p-40,
   -0x1.47587935ab0b4p-43, -0x1.69c4ae4b74fc5p-46, -0x1.1499a7e797f02p-48, 0x1.10fc62cd9634ep-7,
   0x1.f0573a78bf128p-11, 0x1.184fc972f6bebp-13, 0x1.7f998049c988p-16, 0x1.369aaa3c9826p-18,
   0x1.36997adf386b7p-22, 0x1.e6bdab4bef9e3p-26, 0x1.0cc761b20b532p-28, 0x1.8325a84f6ff0dp-31,
   0x1.6845443048e66p-35, 0x1.22cd741cb8b8ep-38, 0x1.57159320e1fc9p-41, 0x1.0a79d53b645ddp-43,
   0x1.1e33bdb045219p-47, 0x1.042eed239c8abp-50, 0x1.51b515b4aa06ap-53, -0x1.c5dd7f3f90163p-9,
   -0x1.740b5d9fdc9b5p-12, -0x1.7a9d308935ae8p-15, -0x1.d403e2028e3b9p-18, -0x1.57af56b7e001ep-20,
   -0x1.1d3bbe0421701p-24, -0x1.7a05596d13e67p-28, -0x1.66e102b42f476p-31, -0x1.c3767620ceb5cp-34,
   -0x1.4b7906b5e4495p-38, -0x1.b82f060b9a07bp-42, -0x1.b7c6357869b57p-45, -0x1.27fbb8445abd9p-47,
   -0x1.f351359f304cap-52, -0x1.75bc0fd35387cp-55, -0x1.9bf0173818f9bp-58, 0x1.6331714d2e25ap-10,
   0x1.0cd49a07c4a11p-13, 0x1.eef9a8a6ba3a1p-17, 0x1.1565cc6c60d1bp-19, 0x1.72535b230a9b4p-22,
   0x1.012445ce1eafdp-26, 0x1.215c16370c639p-30, 0x1.d9beebe86900ep-34, 0x1.047733bf229c3p-36,
   0x1.2f724215bd34fp-41, 0x1.4be7697c4f2c6p-45, 0x1.190f3f5909b22p-48, 0x1.479e42aa11984p-51,
   0x1.b34a4a54998e2p-56, 0x1.0c4180476c0d6p-59, 0x1.f63890e5a122bp-63, -0x1.e51b96a17bc17p-12,
   -0x1.812f30d5ca8a8p-15, -0x1.40a0a0aec676bp-18, -0x1.45db91935bf09p-21, -0x1.7329c2b7c2b2fp-24,
   -0x1.db9dc6c0d4933p-29, -0x1.c3006be0edba8p-33, -0x1.3ccbfea5b3367p-36, -0x1.19853bf3ab9ap-39,
   -0x1.21edc4267b8cp-44, -0x1.019e1f6cbcf0fp-48, -0x1.6ecce0a7a2b02p-52, -0x1.56d6750cdc63fp-55,
   -0x1.8c70959cd8491p-60, -0x1.8c9f3f42edcc1p-64, -0x1.38b594255458ep-67, 0x1.add8ea8cd1cap-14,
   0x1.0294d46dd7395p-16, 0x1.8930edb3e6b56p-20, 0x1.6d50dec771e6bp-23, 0x1.02abb448a81e3p-26,
   0x1.9bc2f42adcf0cp-31, 0x1.4ed6ae4cb92fcp-35, 0x1.987503f7f427bp-39, 0x1.a1b66029d9858p-43,
   0x1.05f8e9948d415p-47, 0x1.811285749073fp-52, 0x1.d1df80f63363ap-56, 0x1.f2959eb22237ap-60,
   0x1.58830f1736b91p-64, 0x1.1c160552354b2p-68, 0x1.7cac9a69ab81dp-72}};
// clang-format on
// NOLINTEND(modernize-use-std-numbers)

} // namespace ompjit::lowering::cpu::coefficients

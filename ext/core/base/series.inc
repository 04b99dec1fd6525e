/* The exponential and the logarithm, for vectors of any width. They use only operations that
 * IEEE 754 rounds one way, so every processor gives the same bits.
 *
 * The including file defines INLINE, UNROLLED, and the vector types Doubles and Bits. */

#define LN2_HIGH 0x1.62e42fee00000p-1
#define LN2_LOW 0x1.a39ef35793c76p-33
/* Adding this rounds a small double to an integer, which is then in the lowest bits. */
#define ROUNDER 0x1.8p52

/* For |x| < 708. The Taylor series to r¹³ is good to a unit in the last place for |r| ≤ ln 2 / 2.
 */
INLINE Doubles exponential(Doubles x) {
  Doubles rounded = x * 0x1.71547652b82fep0 + ROUNDER;
  Doubles power = rounded - ROUNDER;
  Doubles r = x - power * LN2_HIGH - power * LN2_LOW;
  Doubles r2 = r * r;
  Doubles r4 = r2 * r2;
  Doubles low = (1.0 / 2 + r * (1.0 / 6)) + r2 * (1.0 / 24 + r * (1.0 / 120));
  Doubles middle = (1.0 / 720 + r * (1.0 / 5040)) + r2 * (1.0 / 40320 + r * (1.0 / 362880));
  Doubles high =
      (1.0 / 3628800 + r * (1.0 / 39916800)) + r2 * (1.0 / 479001600 + r * (1.0 / 6227020800));
  Doubles series = 1 + (r + r2 * (low + r4 * (middle + r4 * high)));
  return (Doubles)((Bits)series + ((Bits)rounded << 52));
}

/* For x from 1e-307 to 1e308: the power of 2, plus the series of 2·artanh((m − 1) / (m + 1)) for
 * the mantissa m near 1. */
INLINE Doubles logarithm(Doubles x) {
  Doubles zero = {0};
  Bits exponent = ((Bits)(x * 0x1.6a09e667f3bcdp0) >> 52) - 1023;
  Doubles mantissa = (Doubles)((Bits)x - (exponent << 52));
  Doubles power = (Doubles)(exponent + (Bits)(zero + ROUNDER)) - ROUNDER;
  Doubles s = (mantissa - 1) / (mantissa + 1);
  Doubles series = zero + 2.0 / 21;
  UNROLLED for (int n = 19; n > 0; n -= 2) series = series * (s * s) + 2.0 / n;
  return power * LN2_HIGH + (s * series + power * LN2_LOW);
}

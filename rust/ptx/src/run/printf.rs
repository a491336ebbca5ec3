//! C's format strings, as device code's `printf` reads them.

use crate::types::{Class, Type};

/// Widths and precisions are capped, which bounds the output.
const MAX_FIELD: usize = 4096;
/// CUDA's `printf` takes no more arguments.
const MAX_CONVERSIONS: usize = 32;

#[derive(Default)]
struct Field {
    left: bool,
    zeros: bool,
    alternate: bool,
    /// What stands before a number that is not negative.
    plus: &'static str,
    width: usize,
    precision: Option<usize>,
}

/// Takes a decimal number, or `*` and an argument.
fn count<E>(rest: &mut &[u8], argument: &mut impl FnMut(u32) -> Result<u64, E>) -> Result<i32, E> {
    if let Some(tail) = rest.strip_prefix(b"*") {
        *rest = tail;
        return Ok(argument(4)? as i32);
    }
    let digits = take_all(rest, b"0123456789");
    Ok(digits.iter().fold(0i32, |value, digit| value.saturating_mul(10).saturating_add((digit - b'0').into())))
}

fn take_all<'a>(rest: &mut &'a [u8], allowed: &[u8]) -> &'a [u8] {
    let (taken, tail) = rest.split_at(rest.iter().take_while(|byte| allowed.contains(byte)).count());
    *rest = tail;
    taken
}

/// `argument` reads the next argument, given its size; `string` reads at most so many bytes at an address.
pub fn format<E>(
    mut rest: &[u8],
    mut argument: impl FnMut(u32) -> Result<u64, E>,
    string: impl Fn(u64, u64) -> Result<Vec<u8>, E>,
) -> Result<Vec<u8>, E> {
    let (mut output, mut conversions) = (Vec::new(), 0);
    while let Some(start) = rest.iter().position(|&byte| byte == b'%').filter(|_| conversions < MAX_CONVERSIONS) {
        output.extend(&rest[..start]);
        let specification = &rest[start..];
        rest = &specification[1..];
        let flags = take_all(&mut rest, b"-+ #0");
        let width = count(&mut rest, &mut argument)?;
        let precision = if take_all(&mut rest, b".").is_empty() { -1 } else { count(&mut rest, &mut argument)? };
        let field = Field {
            left: flags.contains(&b'-') || width < 0,
            zeros: flags.contains(&b'0'),
            alternate: flags.contains(&b'#'),
            plus: ["+", " "].into_iter().find(|sign| flags.contains(&sign.as_bytes()[0])).unwrap_or(""),
            width: (width.unsigned_abs() as usize).min(MAX_FIELD),
            precision: usize::try_from(precision).ok().map(|precision| precision.min(MAX_FIELD)),
        };
        let bits = match take_all(&mut rest, b"hlzjt") {
            b"" => 32,
            b"h" => 16,
            b"hh" => 8,
            // `long` has the size that it has on the host.
            b"l" if cfg!(windows) => 32,
            _ => 64,
        };
        let conversion = rest.split_off_first().copied().unwrap_or(0);
        output.extend(match conversion {
            b'%' => {
                output.push(b'%');
                continue;
            }
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => field.integer(conversion, argument(bits.max(32) / 8)?, bits),
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => {
                field.real(conversion, f64::from_bits(argument(8)?))
            }
            b'c' => field.pad("", &[argument(4)? as u8], false),
            b'p' => match argument(8)? {
                0 => field.pad("", b"(nil)", false),
                address => field.pad("0x", format!("{address:x}").as_bytes(), field.zeros),
            },
            b's' => match argument(8)? {
                0 => field.pad("", b"(null)", false),
                address => field.pad("", &string(address, field.precision.map_or(u64::MAX, |p| p as u64))?, false),
            },
            _ => specification[..specification.len() - rest.len()].to_vec(),
        });
        conversions += 1;
    }
    output.extend(rest);
    Ok(output)
}

impl Field {
    fn pad(&self, prefix: &str, body: &[u8], zeros: bool) -> Vec<u8> {
        let (prefix, missing) = (prefix.as_bytes(), self.width.saturating_sub(prefix.len() + body.len()));
        match (self.left, zeros) {
            (true, _) => [prefix, body, &vec![b' '; missing]].concat(),
            (false, true) => [prefix, &vec![b'0'; missing], body].concat(),
            (false, false) => [&vec![b' '; missing], prefix, body].concat(),
        }
    }

    fn integer(&self, conversion: u8, value: u64, bits: u32) -> Vec<u8> {
        let signed = matches!(conversion, b'd' | b'i');
        let number = Type::new(if signed { Class::Signed } else { Class::Unsigned }, bits).number(value);
        let (magnitude, least) = (number.unsigned_abs(), self.precision.unwrap_or(1));
        let digits = match conversion {
            _ if number == 0 && least == 0 => String::new(),
            b'o' => format!("{magnitude:0least$o}"),
            b'x' => format!("{magnitude:0least$x}"),
            b'X' => format!("{magnitude:0least$X}"),
            _ => format!("{magnitude:0least$}"),
        };
        let prefix = match conversion {
            _ if number < 0 => "-",
            _ if signed => self.plus,
            b'o' if self.alternate && !digits.starts_with('0') => "0",
            b'x' if self.alternate && number != 0 => "0x",
            b'X' if self.alternate && number != 0 => "0X",
            _ => "",
        };
        self.pad(prefix, digits.as_bytes(), self.zeros && self.precision.is_none())
    }

    fn real(&self, conversion: u8, value: f64) -> Vec<u8> {
        let mut prefix = if value.is_sign_negative() { "-" } else { self.plus }.to_owned();
        let (magnitude, precision) = (value.abs(), self.precision.unwrap_or(6));
        let (mut digits, exponent) = match conversion.to_ascii_lowercase() {
            _ if !value.is_finite() => (if value.is_nan() { "nan" } else { "inf" }.to_owned(), String::new()),
            b'f' => (format!("{magnitude:.precision$}"), String::new()),
            b'e' => scientific(magnitude, precision),
            b'g' => self.general(magnitude, precision.max(1)),
            _ => {
                prefix += "0x";
                hexadecimal(magnitude, self.precision)
            }
        };
        if self.alternate && value.is_finite() && !digits.contains('.') {
            digits.push('.');
        }
        let case = |text: String| if conversion.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text };
        self.pad(&case(prefix), case(digits + &exponent).as_bytes(), self.zeros && value.is_finite())
    }

    fn general(&self, magnitude: f64, significant: usize) -> (String, String) {
        let (digits, exponent) = scientific(magnitude, significant - 1);
        let power: i32 = exponent[1..].parse().expect("`scientific` wrote it");
        let (digits, exponent) = match usize::try_from(significant as i32 - 1 - power) {
            Ok(decimals) if power >= -4 => (format!("{magnitude:.decimals$}"), String::new()),
            _ => (digits, exponent),
        };
        (if self.alternate { digits } else { without_trailing_zeros(&digits) }, exponent)
    }
}

fn without_trailing_zeros(digits: &str) -> String {
    if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits }.to_owned()
}

/// The digits, and the exponent as C writes it.
fn scientific(magnitude: f64, precision: usize) -> (String, String) {
    let text = format!("{magnitude:.precision$e}");
    let (digits, power) = text.split_once('e').expect("the format has an exponent");
    (digits.to_owned(), format!("e{:+03}", power.parse::<i32>().expect("the exponent is a number")))
}

fn hexadecimal(magnitude: f64, precision: Option<usize>) -> (String, String) {
    const DIGITS: usize = 13;
    let (biased, fraction) = ((magnitude.to_bits() >> 52) as i32, magnitude.to_bits() & ((1 << 52) - 1));
    let power = if magnitude == 0.0 { 0 } else { biased.max(1) - 1023 };
    let shown = precision.unwrap_or(DIGITS);
    let unit = 1u64 << (4 * DIGITS.saturating_sub(shown));
    let exact = u64::from(biased != 0) << 52 | fraction;
    let rounded = ((exact as f64 / unit as f64).round_ties_even() as u64) * unit;
    let decimals = format!("{:013x}", rounded & ((1 << 52) - 1));
    let digits = format!("{}.{decimals:0<shown$.shown$}", rounded >> 52);
    let digits =
        if precision.is_some() { digits.trim_end_matches('.').to_owned() } else { without_trailing_zeros(&digits) };
    (digits, format!("p{power:+}"))
}

#[cfg(test)]
mod tests {
    fn format(template: &str, arguments: &[u64]) -> String {
        let mut arguments = arguments.iter().copied();
        let string = |_, limit: u64| Ok("héllo".bytes().take(limit.min(99) as usize).collect());
        String::from_utf8(super::format(template.as_bytes(), |_| arguments.next().ok_or(()), string).unwrap()).unwrap()
    }

    #[test]
    fn integers_follow_c() {
        let minus_five = -5i64 as u64;
        assert_eq!(
            format("%d|%5i|%-5d|%05d|%+d|% d", &[minus_five, 7, 7, minus_five, 7, 7]),
            "-5|    7|7    |-0005|+7| 7"
        );
        assert_eq!(format("%u|%llu|%hd|%hhu", &[minus_five; 4]), "4294967291|18446744073709551611|-5|251");
        assert_eq!(format("%#x|%#o|%X|%08.3d|%.0d|", &[255, 8, 0xab, 4, 0]), "0xff|010|AB|     004||");
        assert_eq!(format("%*d|%-*d|%.*d", &[4, 1, 3, 2, 3, 9]), "   1|2  |009");
    }

    #[test]
    fn reals_follow_c() {
        let all = |template: &str, value: f64| format(template, &[value.to_bits(); 6]);
        assert_eq!(all("%f|%.0f|%#.0f|%e|%g|%a", 2.5), "2.500000|2|2.|2.500000e+00|2.5|0x1.4p+1");
        assert_eq!(all("%g|%.3G|%010.2E|%#g", -1234567.0), "-1.23457e+06|-1.23E+06|-01.23E+06|-1.23457e+06");
        assert_eq!(all("%g|%.1a|%A", 0.0001), "0.0001|0x1.ap-14|0X1.A36E2EB1C432DP-14");
        assert_eq!(all("%g|%a|%e", 0.0), "0|0x0p+0|0.000000e+00");
        assert_eq!(all("%05f|%F", f64::INFINITY), "  inf|INF");
    }

    #[test]
    fn text_and_unknown_conversions_pass_through() {
        assert_eq!(format("%s|%.3s|%3c|%p|%s|100%%|%y|%", &[1, 1, 65, 16, 0]), "héllo|hé|  A|0x10|(null)|100%|%y|%");
    }
}

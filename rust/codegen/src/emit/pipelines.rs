//! The object API's pipelines for each type of value.
//!
//! In a template, the lines from `#if` or `#each` to `#end` are written once for each set of words in [`repeats`].

use super::template::{add_class, filled};
use crate::output::Files;

const VALUES: &str = include_str!("../../templates/Values.java.in");
const STEPS: &str = include_str!("../../templates/Steps.java.in");

/// In the order in which Java widens them: the name, the optional, and a value's way to its bits and back.
const TYPES: [[&str; 4]; 4] = [
    ["Int", "OptionalInt", "value", "(int) bits"],
    ["Long", "OptionalLong", "value", "bits"],
    ["Float", "OptionalDouble", "Float.floatToRawIntBits(value)", "Float.intBitsToFloat((int) bits)"],
    ["Double", "OptionalDouble", "Double.doubleToRawLongBits(value)", "Double.longBitsToDouble(bits)"],
];
const INT: usize = 0;
const LONG: usize = 1;
const DOUBLE: usize = 3;

type Words = Vec<(String, String)>;

pub fn add(files: &mut Files) {
    for (position, [name, optional, to_bits, from_bits]) in TYPES.into_iter().enumerate() {
        let [wide, _, _, wide_from_bits] = TYPES[if position <= LONG { LONG } else { DOUBLE }];
        let mut words = plain(&[
            ("$Optional", optional),
            ("$toBits", to_bits),
            ("$fromBits", from_bits),
            ("$wideFromBits", wide_from_bits),
            ("$narrowing", if position == INT { "(int) " } else { "" }),
            ("$Name", name),
        ]);
        words.extend([in_each_case("Type", name), in_each_case("Wide", wide)].concat());
        for (template, path) in [(VALUES, format!("{name}Values")), (STEPS, format!("internal/pipelines/{name}Steps"))]
        {
            add_class(files, &path, &filled(&expanded(template, position), &words));
        }
    }
}

fn expanded(template: &str, position: usize) -> String {
    let mut pieces = template.split("\n#");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (directive, lines) = piece.split_at(piece.find('\n').unwrap_or(piece.len()));
        text.extend(repeats(directive, position).iter().map(|words| filled(lines, words)));
    }
    text
}

fn repeats(directive: &str, position: usize) -> Vec<Words> {
    let once_if = |condition: bool| vec![Words::new(); condition.into()];
    let types = |wanted: &dyn Fn(usize) -> bool| {
        (0..TYPES.len()).filter(|&it| wanted(it)).map(|it| in_each_case("Other", TYPES[it][0])).collect()
    };
    match directive {
        "end" => once_if(true),
        "if int" => once_if(position == INT),
        "if integer" => once_if(position <= LONG),
        "if real" => once_if(position > LONG),
        "each type" => types(&|_| true),
        "each other" => types(&|other| other != position),
        "each wider" => types(&|other| other > position),
        "each extreme" => [("Min", "least", "greatest"), ("Max", "greatest", "least")]
            .map(|(end, most, least)| [in_each_case("End", end), plain(&[("$most", most), ("$least", least)])].concat())
            .into(),
        _ => panic!("a pipeline's template has the unknown directive #{directive}"),
    }
}

fn plain(words: &[(&str, &str)]) -> Words {
    words.iter().map(|&(from, to)| (from.to_owned(), to.to_owned())).collect()
}

fn in_each_case(from: &str, to: &str) -> Words {
    [str::to_owned, str::to_lowercase, str::to_uppercase].map(|case| (format!("${}", case(from)), case(to))).into()
}

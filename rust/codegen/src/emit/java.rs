//! Lays out Java source: indentation, wrapping and comments.

use crate::declarations::Constant;
use crate::listing::{Member, Variable};
use std::collections::BTreeSet;

const WIDTH: usize = 120;

pub struct JavaFile {
    pub package: String,
    pub name: String,
    /// The library whose internal classes win when two packages have a class of one name.
    pub library: String,
    body: String,
    depth: usize,
    /// Every word of the code, from which the imports follow.
    pub words: BTreeSet<String>,
}

impl JavaFile {
    pub fn new(package: &str, name: &str, library: &str) -> Self {
        Self {
            package: package.into(),
            name: name.into(),
            library: library.into(),
            body: String::new(),
            depth: 0,
            words: BTreeSet::new(),
        }
    }

    pub fn text(&self) -> &str {
        &self.body
    }

    pub fn line(&mut self, code: impl AsRef<str>) {
        let code = code.as_ref();
        let outside_strings = code.split('"').step_by(2);
        let words = outside_strings.flat_map(|text| text.split(|it: char| !it.is_alphanumeric() && !"_.".contains(it)));
        self.words.extend(words.filter_map(|word| word.split('.').next()).map(String::from));
        let mut pieces = vec![String::new()];
        for (index, text) in code.split('"').enumerate() {
            let quoted = [format!("\"{text}\"")];
            let parts: Vec<&str> = if index % 2 == 1 { vec![&quoted[0]] } else { text.split_inclusive(", ").collect() };
            for part in parts {
                *pieces.last_mut().expect("starts with one piece") += part;
                pieces.extend(part.ends_with(", ").then(String::new));
            }
        }
        self.wrap("", "        ", pieces.iter().map(String::as_str));
    }

    fn wrap<'a>(&mut self, first: &str, further: &str, pieces: impl Iterator<Item = &'a str>) {
        let indent = "    ".repeat(self.depth);
        let mut line = format!("{indent}{first}");
        for (index, piece) in pieces.enumerate() {
            if index > 0 && line.len() + piece.trim_end().len() > WIDTH {
                self.body += &format!("{}\n", line.trim_end());
                line = format!("{indent}{further}");
            }
            line += piece;
        }
        self.body += &format!("{}\n", line.trim_end());
    }

    pub fn lines(&mut self, lines: &[String]) {
        for line in lines {
            match line.strip_suffix(" {") {
                Some(head) => self.open(head),
                None if line == "}" => self.close(),
                None => self.line(line),
            }
        }
    }

    pub fn case(&mut self, label: &str, statement: String) {
        self.wrap("", "    ", [format!("case {label}: ").as_str(), &statement].into_iter());
    }

    pub fn blank(&mut self) {
        if !self.body.ends_with("{\n") && !self.body.ends_with("\n\n") {
            self.body.push('\n');
        }
    }

    pub fn open(&mut self, head: impl AsRef<str>) {
        self.line(format!("{} {{", head.as_ref()));
        self.depth += 1;
    }

    pub fn close(&mut self) {
        self.body.truncate(self.body.trim_end().len() + 1);
        self.depth -= 1;
        self.line("}");
    }

    pub fn method(&mut self, head: impl AsRef<str>, body: &[String]) {
        self.open(head);
        self.lines(body);
        self.close();
        self.blank();
    }

    /// One paragraph or tag for each item.
    pub fn doc(&mut self, paragraphs: &[impl AsRef<str>]) {
        if let [only] = paragraphs
            && self.depth * 4 + only.as_ref().len() + 7 <= WIDTH
        {
            return self.wrap("/** ", "", [only.as_ref(), " */"].into_iter());
        }
        self.wrap("/**", "", std::iter::empty());
        for paragraph in paragraphs.iter().map(AsRef::as_ref) {
            self.wrap(
                " * ",
                if paragraph.starts_with('@') { " *     " } else { " * " },
                paragraph.split_inclusive(' '),
            );
        }
        self.wrap(" */", "", std::iter::empty());
    }

    /// Writes the comment of a member, and marks the member if JCuda deprecates it.
    pub fn member_doc(&mut self, mut paragraphs: Vec<String>, deprecated: bool) {
        paragraphs.extend(deprecated.then(|| "@deprecated CUDA has deprecated or removed it.".to_owned()));
        if !paragraphs.is_empty() {
            self.doc(&paragraphs);
        }
        if deprecated {
            self.line("@Deprecated");
        }
    }

    pub fn constants(&mut self, constants: &[Constant]) {
        for constant in constants {
            self.member_doc(Vec::new(), constant.deprecated);
            self.line(format!("public static final int {} = {};", constant.name, constant.value));
        }
        self.blank();
    }

    /// Opens an internal class of static members.
    pub fn utility_class(&mut self, summary: &str) {
        self.doc(&[summary]);
        self.open(format!("public final class {}", self.name));
        self.line(format!("private {}() {{ }}", self.name));
        self.blank();
    }
}

/// A statement such as `if (...)` with its body.
pub fn block(head: &str, body: Vec<String>) -> Vec<String> {
    [vec![format!("{head} {{")], body, vec!["}".into()]].concat()
}

pub fn parameter_list(parameters: &[Variable]) -> String {
    parameters.iter().map(|it| format!("{} {}", it.java_type, it.name)).collect::<Vec<_>>().join(", ")
}

pub fn head(modifiers: &str, method: &Member) -> String {
    format!("{modifiers} {} {}({})", method.head.java_type, method.head.name, parameter_list(&method.parameters))
}

/// Passes a method's parameters on to the method of the same name in `class`.
pub fn forward(class: &str, method: &Member) -> String {
    let names: Vec<&str> = method.parameters.iter().map(|it| it.name.as_str()).collect();
    format!("{class}.{}({})", method.head.name, names.join(", "))
}

pub fn give_back(method: &Member, value: &str) -> String {
    if method.head.java_type == "void" { format!("{value};") } else { format!("return {value};") }
}

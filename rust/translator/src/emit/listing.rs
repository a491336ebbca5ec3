//! Lays out statements so that each is on the line of Java that it came from.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::contract::Frame;

enum Item<'a> {
    Label(String),
    Statement(String, Option<&'a Frame>),
    Directive(&'static str),
    Open(String),
    Close,
}

#[derive(Default)]
pub struct Listing<'a> {
    items: Vec<Item<'a>>,
    used_labels: BTreeSet<String>,
}

impl<'a> Listing<'a> {
    /// Left out unless something jumps to it.
    pub fn label(&mut self, label: String) {
        self.items.push(Item::Label(label));
    }

    pub fn goto(&mut self, label: String) -> String {
        let statement = format!("goto {label};");
        self.used_labels.insert(label);
        statement
    }

    /// Without a frame, it belongs to the line of the statement before.
    pub fn statement(&mut self, text: String, frame: Option<&'a Frame>) {
        if !text.is_empty() {
            self.items.push(Item::Statement(text, frame.filter(|frame| frame.line.is_some_and(|line| line > 0))));
        }
    }

    pub fn directive(&mut self, text: &'static str) {
        self.items.push(Item::Directive(text));
    }

    pub fn open(&mut self, head: String) {
        self.items.push(Item::Open(head));
    }

    pub fn close(&mut self) {
        self.items.push(Item::Close);
    }

    pub fn text(&self) -> String {
        let (mut text, mut depth) = (String::new(), 1);
        // The line that the last statement belongs to, and whether the text still ends in it.
        let (mut current, mut is_open): (Option<&Frame>, bool) = (None, false);
        for item in &self.items {
            let indent = |depth: usize| "    ".repeat(depth);
            let _ = match item {
                Item::Label(label) if !self.used_labels.contains(label) => continue,
                Item::Statement(statement, frame) => {
                    let frame = frame.or(current);
                    let same_file = frame.map(|it| (&it.class, &it.file)) == current.map(|it| (&it.class, &it.file));
                    if is_open && same_file && frame.map(|it| it.line) == current.map(|it| it.line) {
                        let _ = write!(text, " {statement}");
                        continue;
                    }
                    if let Some(frame) = frame {
                        let file = if same_file { String::new() } else { format!(" \"{}\"", path(frame)) };
                        let _ = write!(text, "\n#line {}{file}", frame.line.unwrap_or(1));
                    }
                    current = frame;
                    write!(text, "\n{}{statement}", indent(depth))
                }
                Item::Label(label) => write!(text, "\n{}{label}:;", indent(depth - 1)),
                Item::Directive(directive) => write!(text, "\n{directive}"),
                Item::Open(head) => {
                    depth += 1;
                    write!(text, "\n{}{head} {{", indent(depth - 1))
                }
                Item::Close => {
                    depth -= 1;
                    write!(text, "\n{}}}", indent(depth))
                }
            };
            is_open = current.is_some() && matches!(item, Item::Statement(..));
        }
        text.trim_start_matches('\n').to_owned() + "\n"
    }
}

/// Where the source is below its root. A class file can hold any name, so only harmless letters are kept.
fn path(frame: &Frame) -> String {
    let (package, class) = frame.class.split_at(frame.class.rfind('/').map_or(0, |slash| slash + 1));
    let file = if frame.file.is_empty() { class } else { &frame.file };
    let harmless =
        |letter: char| if letter.is_ascii_alphanumeric() || "/._$- ".contains(letter) { letter } else { '_' };
    package.chars().chain(file.chars()).take(240).map(harmless).collect::<String>().replace("__", "_-")
}

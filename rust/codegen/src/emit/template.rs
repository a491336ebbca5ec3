//! Makes classes of the object API from the files in `templates/`, in which a word such as `$type` stands for a text.

use super::{GENERATED_JAVA, NOTICE};
use crate::output::Files;

/// Replaces the words in their order, so a text may hold a later word.
pub fn filled(template: &str, words: &[(impl AsRef<str>, impl AsRef<str>)]) -> String {
    words.iter().fold(template.to_owned(), |text, (word, meaning)| text.replace(word.as_ref(), meaning.as_ref()))
}

/// `class` is a path from the package `ferrule` on.
pub fn add_class(files: &mut Files, class: &str, source: &str) {
    files.add(format!("{GENERATED_JAVA}/ferrule/{class}.java"), format!("{NOTICE}{source}"));
}

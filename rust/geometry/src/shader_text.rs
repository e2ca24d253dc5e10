//! Finds things in the code of a user's shader.

use std::ops::Range;

/// `code` with spaces in place of its comments, so that all else keeps its offsets.
pub fn without_comments(code: &str) -> String {
    let (mut rest, mut kept) = (code, String::with_capacity(code.len()));
    while let Some(start) = rest.find(['/', '"']) {
        let (before, after) = rest.split_at(start);
        let end_of =
            |skip: usize, ending: &str| after[skip..].find(ending).map_or(after.len(), |end| skip + end + ending.len());
        // An include's path has two slashes too.
        let (length, is_comment) = match after.as_bytes() {
            [b'/', b'/', ..] => (end_of(2, "\n"), true),
            [b'/', b'*', ..] => (end_of(2, "*/"), true),
            [b'"', ..] => (end_of(1, "\""), false),
            _ => (1, false),
        };
        kept += before;
        if is_comment {
            kept.extend(after[..length].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        } else {
            kept += &after[..length];
        }
        rest = &after[length..];
    }
    kept + rest
}

/// Where a function is in some code.
pub struct Function {
    /// Of its `void`.
    pub start: usize,
    /// Between its braces.
    pub body: Range<usize>,
}

/// The first `void` function with that `name`, in `code` that has no comments.
pub fn function(code: &str, name: &str) -> Option<Function> {
    let is_named = |start: &usize| {
        let after = code[start + "void".len()..].trim_start().strip_prefix(name);
        after.is_some_and(|own| own.trim_start().starts_with('('))
    };
    let start = code.match_indices("void").map(|(start, _)| start).find(is_named)?;
    let (first, mut depth) = (start + code[start..].find('{')? + 1, 1);
    let length = code[first..].find(|letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        depth == 0
    })?;
    Some(Function { start, body: first..first + length })
}

/// The names that `code` gives to samplers.
pub fn samplers(code: &str) -> Vec<&str> {
    let words = code.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty());
    words.clone().zip(words.skip(1)).filter(|(kind, _)| kind.contains("sampler")).map(|(_, name)| name).collect()
}

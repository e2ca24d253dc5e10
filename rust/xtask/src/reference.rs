//! Makes `docs/properties.md` from the recorded surface and the help in the extension's source.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Context, Result};

use crate::files;

/// Where it goes.
pub const PAGE: &str = "docs/properties.md";
const HEAD: &str = "# Every property\n\n\
    This is the inspector's help, on one page to search. In the editor, F1 also has each class's methods and signals.\n\
    `cargo xtask reference` writes it.\n";
/// The macro that gives several classes their conditions has this in place of a class's name.
const SHARED: &str = "$";

/// Each class's help under an empty field, and each field's.
fn help() -> Result<BTreeMap<(String, String), String>> {
    let (folder, mut all) = (files::root().join("rust/godot/src"), BTreeMap::new());
    for file in files::list(&folder, "")? {
        let (source, mut class, mut comment) = (files::read_text(&folder.join(file))?, None, Vec::new());
        for line in source.lines().map(str::trim) {
            let declared = line.strip_prefix("pub ").or(line.strip_prefix("pub(crate) ")).unwrap_or(line);
            let field = declared.trim_start_matches("pub(super) ").split_once(": ").map(|(name, _)| name);
            if let Some(text) = line.strip_prefix("///") {
                comment.push(text.trim());
            } else if let Some(rest) = declared.strip_prefix("struct ") {
                let name = if rest.starts_with(SHARED) { SHARED } else { rest.trim_end_matches([' ', '{']) };
                let summary = comment.split(|own| own.is_empty()).next().unwrap_or_default().join(" ");
                all.insert((class.insert(name.to_owned()).clone(), String::new()), summary);
                comment.clear();
            } else if let Some(key) = class.clone().zip(field.filter(|own| !own.contains([' ', '('])).map(String::from))
            {
                all.entry(key).or_insert(std::mem::take(&mut comment).join(" "));
            } else if line.is_empty() || line.contains("fn ") {
                comment.clear();
            }
        }
    }
    Ok(all)
}

/// The page's text.
pub fn text() -> Result<String> {
    let (help, surface) = (help()?, files::read_text(&files::root().join("tests/released/surface.txt"))?);
    let mut classes = BTreeMap::<&str, Vec<&str>>::new();
    for (class, member) in
        surface.lines().filter(|line| line.starts_with("Strewn")).filter_map(|line| line.split_once(' '))
    {
        classes.entry(class).or_default().extend(member.trim_start_matches("stored ").strip_prefix("var "));
    }
    let (mut page, of) = (HEAD.to_owned(), |class: &str, field: &str| help.get(&(class.into(), field.into())));
    for (class, mut properties) in classes.into_iter().filter(|(_, properties)| !properties.is_empty()) {
        let summary = of(class, "").with_context(|| format!("{class} has no help"))?;
        write!(page, "\n## {class}\n\n{summary}\n\n| Property | Type | Default | Means |\n|---|---|---|---|\n")?;
        properties.sort();
        for property in properties {
            let (name, rest) = property.split_once(": ").context("a property has no type")?;
            let (kind, default) = rest.split_once(" = ").context("a property has no default")?;
            let default = if default.ends_with("([])") || default.ends_with("Array()") { "[]" } else { default };
            let means = of(class, name).or(of(SHARED, name)).filter(|own| !own.is_empty());
            let means = means.with_context(|| format!("{class}.{name} has no help"))?;
            writeln!(page, "| `{name}` | {kind} | `{default}` | {} |", means.replace('|', "\\|"))?;
        }
    }
    Ok(page)
}

/// `cargo xtask reference`.
pub fn command() -> Result<()> {
    files::write(&files::root().join(PAGE), text()?)
}

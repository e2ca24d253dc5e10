//! All that the editor shows has help.

use xtask::files;

#[test]
fn each_class_property_method_signal_and_constant_has_a_doc_comment() {
    let (source, mut count) = (files::root().join("rust/godot/src"), 0);
    let marks =
        ["#[derive(GodotClass", "#[export]", "#[export(", "#[property", "#[var", "#[func", "#[signal", "#[constant"];
    for file in files::list(&source, "editor").unwrap() {
        let text = files::read_text(&source.join(&file)).unwrap();
        let lines: Vec<_> = text.lines().map(str::trim).collect();
        for at in (0..lines.len()).filter(|&at| marks.iter().any(|mark| lines[at].starts_with(mark))) {
            let is_attribute = |line: &&&str| line.starts_with("#[");
            let above = lines[..at].iter().rfind(|line| !is_attribute(line)).unwrap();
            let item = lines[at..].iter().find(|line| !is_attribute(line)).unwrap();
            // A getter or a setter has the help of its property.
            let is_hidden = ["fn _", "fn $", "fn set_", "fn get_"].iter().any(|start| item.contains(start)) && {
                let name = item.split(['(', ' ']).find(|word| word.contains(['_', '$'])).unwrap();
                !name[1..].starts_with("et_")
                    || text.contains(&format!("= {name}"))
                    || text.contains(&format!(" {}: ", &name[4..]))
            };
            assert!(is_hidden || above.starts_with("///"), "{}: {item}", file.display());
            count += 1;
        }
    }
    assert!(count > 400);
}

//! Reading users' shaders.

use proptest::prelude::*;
use strewn_geometry::shader_text::{function, samplers, without_comments};

#[test]
fn a_function_is_found_whatever_its_comments_say() {
    let code = "#include \"res://a.inc\"\n//**** void fragment() {\nvoid fragments() {}\n/* é } */ void  fragment ()\n{ if (a / b) { c; } // }\n}";
    let plain = without_comments(code);
    assert!(plain.starts_with("#include \"res://a.inc\"\n   "));
    assert_eq!(&code[function(&plain, "fragment").unwrap().body], " if (a / b) { c; } // }\n");
    assert!(function(&plain, "vertex").is_none() && function("void vertex() {", "vertex").is_none());
    assert_eq!(
        samplers("uniform highp sampler2D a:source_color;uniform float b;uniform\nusampler3D c_1;"),
        ["a", "c_1"]
    );
}

proptest! {
    #![proptest_config(crate::cases(256))]

    #[test]
    fn any_text_keeps_its_offsets_and_its_lines(code in "(void f\\(\\)|[/*\"{}é\n a]){0,40}") {
        let plain = without_comments(&code);
        prop_assert!(plain.len() == code.len() && plain.bytes().zip(code.bytes()).all(|(new, old)| new == old || new == b' ' && old != b'\n'));
        prop_assert!(function(&plain, "f").is_none_or(|own| code.get(own.body).is_some()));
    }
}

//! Reading recipe files.

use proptest::prelude::*;
use strewn_kits::plant::picture::Tile;
use strewn_kits::plant::{MeatForm, Plant, Species};
use strewn_kits::recipe::{self, AnyRecipe, Draft};
use strewn_kits::rock::{Family, Pattern, Rock, Surface};
use strewn_tests::{plant, rock};

const CLEAN: &str = "{\"kit\": \"rock\", \"piece\": \"boulder\",\n\"family\": \"plug_basalt\", \"size\": [2.2, 1.9, 1.8], \"seed\": 3}\n";
const OWN_STONE: &str = r#"{"kit": "rock", "piece": "spire", "surface": {"fracture": 1}, "budgets": [90, 60, 30],
    "family": {"pattern": "Columns", "joints": [{"bearing_degrees": 0, "dip_degrees": 90, "spacing": 0.02}]}}"#;

fn read(bytes: impl AsRef<[u8]>) -> Result<AnyRecipe, String> {
    Draft::parse(bytes.as_ref()).and_then(Draft::finish).map_err(|error| error.to_string())
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let expected = AnyRecipe::Rock(Rock { size: [2.2, 1.9, 1.8].into(), ..rock("boulder", "plug_basalt", 3) }.into());
    let marked = format!("\u{feff}{CLEAN}");
    let wide = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<u8>>();
    let texts = [
        CLEAN.to_owned(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.to_uppercase(),
        CLEAN.replace("3}", r#"3.0, "version": 1.0, "$schema": "recipe.schema.json"}"#),
        marked.clone(),
    ];
    let encoded = [wide(&marked, u16::to_le_bytes), wide(&marked, u16::to_be_bytes)];
    for bytes in texts.map(String::into_bytes).into_iter().chain(encoded) {
        assert_eq!(read(&bytes), Ok(expected.clone()), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_stone_of_ones_own_is_read_and_written_back() {
    let Ok(AnyRecipe::Rock(spire)) = read(OWN_STONE) else { panic!("{:?}", read(OWN_STONE)) };
    assert_eq!(
        (spire.family.pattern, spire.family.joints.len(), spire.family.color),
        (Pattern::Columns, 1, Family::default().color)
    );
    assert_eq!((spire.surface, spire.budgets), (Surface { fracture: 1.0, ..Surface::ROUGH }, [90, 60, 30]));
    let built_in = recipe::built_in().into_iter().map(|name| Draft::named(&name).unwrap().0.finish().unwrap());
    for recipe in built_in.chain([AnyRecipe::Rock(spire)]) {
        assert_eq!(read(recipe.to_json().to_string()), Ok(recipe));
    }
}

#[test]
fn a_bad_field_is_named_with_its_value_and_what_is_allowed() {
    for (fields, expected) in [
        (r#""sead": 3"#, r#"a field cannot be "sead": did you mean "seed"?"#),
        (
            r#""family": "basalt""#,
            r#"family cannot be "basalt": did you mean "plug_basalt"? It must be one of granite,"#,
        ),
        (r#""relief": 1"#, r#"a field cannot be "relief": it must be one of piece,"#),
        (r#""family": {"pattern": 2}"#, "must be one of blocks, layers, columns, rubble"),
        (r#""size": [1, 1, 1, 1]"#, "size: it cannot be [1,1,1,1]: it must be a list of 3"),
        (r#""family": 7"#, "family: expected a name or an object, and not 7"),
        (r#""family": {"colour": [1, 1, 1]}"#, r#"a field of family cannot be "colour": did you mean "color"?"#),
        (r#""family": {"pattern": "colums"}"#, r#"family.pattern cannot be "colums": did you mean "columns"?"#),
        (r#""family": {"joints": []}"#, "family.joints cannot have 0 entries: it must have from 1 to 6"),
        (r#""family": {"joints": [{"spacng": 1}]}"#, r#"family.joints[0] cannot be "spacng": did you mean "spacing"?"#),
        (
            r#""family": {"bed_thicknesses": [1, 0]}"#,
            "family.bed_thicknesses[1] cannot be 0.0: it must be from 0.02 to 50",
        ),
        (r#""size": [1, -2, 1]"#, "size.y of boulder cannot be -2.0: it must be from 0.2 to 12"),
        (r#""size": [1, 1, 1e300]"#, "size.z of boulder cannot be inf"),
        (r#""size": [1, 1]"#, "size: it cannot be [1,1]: it must be a list of 3"),
        (r#""size": [1, "big", 1]"#, r#"size[1]: it cannot be "big": it must be a number"#),
        (r#""seed": 1.5"#, "seed: it cannot be 1.5: it must be a whole number"),
        (r#""seed": 1, "SEED": 2"#, r#""SEED" is given twice"#),
        (r#""budgets": [300, 70, 4]"#, "budgets[2] of boulder cannot be 4.0: it must be from 12 to 20000"),
        (r#""texture_size": 500"#, "texture_size cannot be 500: it must be one of [64,"),
        (r#""surface": "ruff""#, r#"did you mean "rough"?"#),
        (r#""surface": {"relief": 2}"#, "surface.relief cannot be 2.0: it must be from 0 to 1"),
        (r#""version": 2"#, "version cannot be 2: this Strewn reads version 1"),
        (r#""seed": NaN"#, "not valid JSON: expected value at line 1"),
    ] {
        let error = read(format!(r#"{{"kit": "rock", "piece": "boulder", {fields}}}"#)).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_species_of_ones_own_changes_a_shipped_one_and_is_written_back() {
    let text = r#"{"kit": "plant", "piece": "pine", "species": {"leaves": "Holly", "mass": null, "droop": 0.7},
        "meat": 3, "meat_form": "HUSK"}"#;
    let species = Species { leaves: Tile::Holly, mass: None, droop: 0.7, ..plant("pine", 0).species };
    let expected = AnyRecipe::Plant(Plant { meat: 3.0, meat_form: MeatForm::Husk, ..Plant::new(species) }.into());
    assert_eq!(read(text), Ok(expected.clone()));
    assert_eq!(read(expected.to_json().to_string()), Ok(expected));
    assert_eq!(read(r#"{"kit": "plant", "species": "oak", "seed": 2}"#), Ok(AnyRecipe::Plant(plant("oak", 2).into())));
}

#[test]
fn a_bad_field_of_a_plant_is_named() {
    for (fields, expected) in [
        (r#""seed": 1"#, "species: it must be given"),
        (r#""species": "oka""#, r#"did you mean "oak"?"#),
        (r#""species": "oak", "piece": "fern""#, "it names another plant than piece does"),
        (r#""species": {"dropp": 1}"#, r#"a field of species cannot be "dropp": did you mean "droop"?"#),
        (r#""species": {"bark": "oak"}"#, r#"species.bark cannot be "oak""#),
        (r#""species": {"cards": 9000}"#, "species.cards cannot be 9000"),
        (r#""species": "oak", "size": [1, 40, 1]"#, "no axis may be more than 12 times another"),
        (r#""species": "oak", "budgets": [900, 90, 20, 2]"#, "budgets[3] cannot be 2"),
        (r#""species": "oak", "meat": 4"#, "meat cannot be 4"),
    ] {
        let error = read(format!(r#"{{"kit": "plant", {fields}}}"#)).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_bad_file_is_refused() {
    for (bytes, expected) in [
        (&b""[..], "not valid JSON"),
        (b"[1]", "one JSON object"),
        (b"{}", "kit: it must be given"),
        (br#"{"kit": "rocks", "piece": "slab"}"#, r#"did you mean "rock"?"#),
        (br#"{"kit": "rock"}"#, "piece: it must be given"),
        (b"{\"kit\": \"r\xf6ck\"}", "not text in UTF-8"),
        // UTF-16 with no byte-order mark is not guessed at.
        (b"{\0}\0", "not valid JSON"),
        (&[b'['; 100_000], "recursion limit"),
        (&vec![b' '; strewn_geometry::json::MOST_BYTES + 1], "too large"),
    ] {
        let error = read(bytes).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn the_schema_that_ships_is_the_one_that_the_reader_gives() {
    let shipped: serde_json::Value =
        serde_json::from_str(include_str!("../../addons/strewn/recipe.schema.json")).unwrap();
    assert!(shipped == recipe::schema(), "Run `cargo run -p strewn-cli schema > addons/strewn/recipe.schema.json`");
}

proptest! {
    #![proptest_config(crate::cases(300))]

    #[test]
    fn a_damaged_file_is_refused_or_gives_a_checked_recipe(place in 0..OWN_STONE.len(), byte in 0x20..0x7fu8) {
        let mut bytes = OWN_STONE.as_bytes().to_vec();
        bytes[place] = byte;
        match read(bytes) {
            Ok(AnyRecipe::Rock(rock)) => prop_assert!(rock.check().is_ok()),
            other => prop_assert!(other.is_err()),
        }
    }
}

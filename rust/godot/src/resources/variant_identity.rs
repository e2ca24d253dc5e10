//! What saves know a recipe by. Saves hold hashes of these bytes, so the same recipe must always give the same ones.

use godot::classes::{ClassDb, Resource};
use godot::global::var_to_bytes;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use strewn_geometry::Footprint;
use strewn_kits::stand_in::Kind;
use strewn_scatter::changes::VariantIdentity;

/// Enough for a model's list of levels, a mesh and its material. A material's `next_pass` could go on for ever.
const MOST_DEPTH: usize = 4;

pub fn variant_identity(recipe: &Gd<Resource>, footprint: &Footprint) -> VariantIdentity {
    let (text, is_set) = (|property: &str| recipe.get(property).to_string(), |own: &str| recipe.get(own).booleanize());
    // The name of what is built in, or none for a user's own design.
    let (kit, built_in) = match recipe.get_class().to_string().as_str() {
        "StrewnPlant" => ("plant", (!is_set("custom_species")).then(|| text("species"))),
        "StrewnProp" => ("prop", (!is_set("source")).then(|| text("piece"))),
        "StrewnRock" => ("rock", Some(text("piece"))),
        "StrewnWallPiece" => ("wall", (!is_set("source")).then(|| text("style"))),
        "StrewnStandIn" => {
            let kind = Kind::ALL[recipe.get("kind").to::<i64>() as usize].name();
            ("stand_in", Some(format!("{kind}/{}", text("variant"))))
        }
        _ => ("model", None),
    };
    let file = recipe.get("source").try_to::<Gd<Resource>>().map(|source| source.get_path().to_string());
    let kind = match (file.ok().filter(|path| !path.is_empty()), &built_in) {
        (Some(path), _) => path,
        (None, Some(name)) => format!("{kit}/{name}"),
        (None, None) => kit.into(),
    };
    let size = if built_in.is_some() { Vec::new() } else { VariantIdentity::footprint_bytes(footprint) };
    let shape = if built_in.is_some() { format!("{kind} {}", text("seed")).into_bytes() } else { size.clone() };
    let mut settings = size;
    write_settings(&recipe.to_variant(), MOST_DEPTH, &mut settings);
    let name = recipe.get_name().to_string();
    VariantIdentity::new(&settings, &shape, if name.is_empty() { &kind } else { &name })
}

/// Properties at their defaults are left out, so that a release which adds a property changes nothing.
fn write_settings(value: &Variant, depth: usize, out: &mut Vec<u8>) {
    let Some(deeper) = depth.checked_sub(1) else { return };
    if let Ok(list) = value.try_to::<AnyArray>() {
        return list.iter_shared().for_each(|item| write_settings(&item, deeper, out));
    }
    let Ok(resource) = value.try_to::<Gd<Resource>>() else { return out.extend(var_to_bytes(value).as_slice()) };
    let (class, path, classes) = (StringName::from(&resource.get_class()), resource.get_path(), ClassDb::singleton());
    let is_ours = class.begins_with("Strewn");
    if !is_ours && !path.is_empty() {
        return out.extend(path.to_string().bytes());
    }
    out.extend(class.to_string().bytes());
    // Reading a mesh's or a texture's data would wait for the video card.
    if !is_ours && !resource.is_class("PrimitiveMesh") && !resource.is_class("Material") {
        return;
    }
    let is_stored =
        |own: &VarDictionary| own.at("usage").to::<PropertyUsageFlags>().is_set(PropertyUsageFlags::STORAGE);
    let names = classes.class_get_property_list(&class).iter_shared().filter(is_stored).collect::<Vec<_>>();
    let mut names: Vec<_> = names.iter().map(|own| own.at("name").to_string()).collect();
    names.retain(|name| !name.starts_with("resource_"));
    names.sort();
    for name in names {
        let own = resource.get(&name);
        if own != classes.class_get_property_default_value(&class, &name) {
            out.extend(name.bytes());
            write_settings(&own, deeper, out);
        }
    }
}

//! How saves identify a recipe. Saves hold hashes of these bytes, so the same recipe must always give the same bytes.

use godot::classes::{ClassDb, Resource, ResourceLoader};
use godot::global::var_to_bytes;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use strewn_geometry::Footprint;
use strewn_kits::stand_in::Kind;
use strewn_scatter::changes::{VariantIdentity, VariantTraits};

/// Enough for a model's list of LODs, a mesh and its material. A material's `next_pass` could go on for ever.
const MOST_DEPTH: usize = 4;

pub fn variant_identity(recipe: &Gd<Resource>, footprint: &Footprint) -> VariantIdentity {
    let (size, seed) = (VariantIdentity::footprint_bytes(footprint), recipe.get("seed").try_to().unwrap_or(0_i64));
    let file = recipe.get("source").try_to::<Gd<Resource>>().map(|source| source.get_path()).unwrap_or_default();
    let mut settings = Vec::new();
    write_settings(&recipe.to_variant(), MOST_DEPTH, &mut settings);
    let (kind, origin) = if let Some(kind) = built_in_kind(recipe) {
        (kind.clone(), format!("{kind} {seed}"))
    } else if !file.is_empty() {
        // The editor keeps a file's UID when it is moved or renamed.
        let uid = Some(ResourceLoader::singleton().get_resource_uid(&file)).filter(|&uid| uid >= 0);
        (file.to_string(), uid.map_or_else(|| format!("{} {size:?}", file.get_file()), |uid| uid.to_string()))
    } else {
        // A user's own design has no name, so it is identified by its size and by where it is stored.
        settings.extend(recipe.is_class("StrewnModel").then_some(&size).into_iter().flatten());
        let (kind, path) = (format!("{} {size:?}", recipe.get_class()), recipe.get_path().get_file());
        (kind.clone(), if path.is_empty() { format!("{settings:?}") } else { path.to_string() })
    };
    let name = &recipe.get_name().to_string();
    VariantIdentity::new(VariantTraits { settings: &settings, seed, origin: origin.as_bytes(), kind: &kind, name })
}

/// Such as `plant/oak`, unless `recipe` is a user's own model or design.
fn built_in_kind(recipe: &Gd<Resource>) -> Option<String> {
    let (text, is_set) = (|property: &str| recipe.get(property).to_string(), |own: &str| recipe.get(own).booleanize());
    match recipe.get_class().to_string().as_str() {
        "StrewnPlant" if !is_set("custom_species") => Some(format!("plant/{}", text("species"))),
        "StrewnProp" if !is_set("source") => Some(format!("prop/{}", text("piece"))),
        "StrewnRock" if !is_set("custom_family") => Some(format!("rock/{}/{}", text("piece"), text("family"))),
        "StrewnWallPiece" if !is_set("source") => Some(format!("wall/{}", text("style"))),
        "StrewnStandIn" => {
            let kind = Kind::ALL[recipe.get("kind").to::<i64>() as usize].name();
            Some(format!("stand_in/{kind}/{}", text("variant")))
        }
        _ => None,
    }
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
    names.retain(|name| !name.starts_with("resource_") && name != "seed");
    names.sort();
    for name in names {
        let own = resource.get(&name);
        if own != classes.class_get_property_default_value(&class, &name) {
            out.extend(name.bytes());
            write_settings(&own, deeper, out);
        }
    }
}

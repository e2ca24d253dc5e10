//! Octahedral impostors: pictures of a piece from all over the upper hemisphere, which one quad draws from afar.
//!
//! They are rasterised in software, so a worker can bake them with any renderer, and in an exported game. Only a model with
//! its own shaders is rendered by the engine (`capture`).
//!
//! 1. A [`Plan`] says whether a piece has one, and which LODs it replaces (`plan`).
//! 2. Each of 8 by 8 frames has a view of the piece's bounding cylinder (`views`), and is rasterised (`raster`).
//! 3. The frames become two or four images with mips (`images`), which `shaders/impostor.gdshader` reads.

pub mod capture;
mod gains;
mod images;
mod plan;
mod raster;
mod translucency;
mod views;
mod weathering;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use glam::{Vec3, Vec4};

pub use crate::impostor_surface::{Channel, Faces, Filter, Pbr, Shaded, Source, Surface};
use crate::{Aabb, Image, LazyPiece, Material, Mesh, textures, triangle};
pub use plan::Plan;
pub use raster::Sample;
use raster::Scene;
use translucency::mean_backlight;
pub use views::{Cylinder, View};

/// Frames along each side of an impostor.
pub const FRAMES: usize = 8;
/// Texels along each side of a frame.
pub const FRAME_SIDE: usize = 64;
/// Texels along each side of an impostor's images.
pub const SIDE: usize = FRAMES * FRAME_SIDE;
/// A piece with a greater share of glass than this is dithered by its opacity. Less only opens or closes its windows.
const MOSTLY_GLASS: f32 = 0.25;

/// What the impostor of a rock that tips has besides. Any face of it may be down, so its shader cuts off what is buried.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Underside {
    /// The same as [`Picture::images`], from the lower hemisphere.
    pub images: [Arc<Image>; 2],
    /// Of its bounding box.
    pub half_size: Vec3,
    /// The share of its height that is under the ground, in any pose.
    pub buried: f32,
}

/// A baked impostor.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Picture {
    /// The sRGB colour with coverage in alpha, and then the normal in the piece's space with depth in alpha.
    pub images: [Arc<Image>; 2],
    /// The emission, and then the metallic, the roughness and whether the emission is tinted. A matt piece with no lamps has none.
    pub pbr_images: Option<[Arc<Image>; 2]>,
    /// What the frames show.
    pub bounds: Cylinder,
    /// The metres by which its top moves in a full wind.
    pub sway: f32,
    /// The mean of its surfaces'.
    pub backlight: Vec3,
    /// The mean of its surfaces'.
    pub specular: f32,
    /// The share of it that has Burley's diffuse.
    pub burley: f32,
    /// What it emits, in linear light. This multiplies its image of that, if it has one.
    pub emission: Vec3,
    /// The power to which it raises a rule's tint. It is 0 for a shader that ignores the tint.
    pub tint_power: f32,
    /// How the piece's first surface is drawn.
    pub faces: Faces,
    /// Whether much of it is see-through.
    pub is_glass: bool,
    /// Only a piece that tips has one, and then it has no `pbr_images`.
    pub underside: Option<Underside>,
}

impl Picture {
    /// Its layers in an atlas, in order.
    pub fn layers(&self) -> impl Iterator<Item = &Arc<Image>> {
        self.images
            .iter()
            .chain(self.pbr_images.iter().flatten())
            .chain(self.underside.iter().flat_map(|own| &own.images))
    }

    /// What [`Self::store`] last kept under `key`.
    pub fn load(key: u64) -> Option<Self> {
        postcard::from_bytes(&textures::cache()?.get(&format!("rendered impostor {key:x}"))?).ok()?
    }

    /// Keeps the result of a capture in the disk cache.
    pub fn store(key: u64, picture: Option<&Self>) {
        if let Some((cache, bytes)) = textures::cache().zip(postcard::to_allocvec(&picture).ok()) {
            cache.set(&format!("rendered impostor {key:x}"), &bytes);
        }
    }
}

impl Surface {
    /// With one colour, and only its front faces.
    pub fn plain(mesh: Mesh) -> Self {
        let (texture, filter, pixel_size, cutoff, is_glass, backlight, is_burley, is_weathered, pbr) =
            Default::default();
        let (mesh, color, faces) = (mesh.into(), Vec4::ONE, Faces::Front);
        Self {
            mesh,
            color,
            texture,
            filter,
            pixel_size,
            cutoff,
            is_glass,
            faces,
            backlight,
            specular: 0.1,
            is_burley,
            is_weathered,
            pbr,
        }
    }

    /// A prop's lit part, and its part that glows if it has one. The numbers are those of `shaders/prop.gdshader`.
    fn split_by_glow(self) -> Vec<Self> {
        let (glowing, lit): (Vec<_>, Vec<_>) =
            self.mesh.triangles.iter().partition(|corners| self.mesh.alphas[corners[0] as usize] > 0.25);
        let part = |triangles, pbr: Option<Pbr>| Self {
            mesh: Mesh { triangles, ..Mesh::clone(&self.mesh) }.into(),
            is_weathered: pbr.is_none(),
            pbr,
            ..self.clone()
        };
        let lamp = (!glowing.is_empty()).then(|| part(glowing, Some(Pbr { glow: 2.0, diffuse: 0.25, ..Pbr::MATT })));
        [part(lit, None)].into_iter().chain(lamp).collect()
    }

    /// The surfaces that `piece` is baked from.
    pub fn all_of(piece: &LazyPiece, plan: Plan) -> Vec<Self> {
        let built = piece.get();
        let textured = |level: usize, texture: &Arc<Image>| Self {
            texture: Some(texture.clone()),
            ..Self::plain(built.levels[level].mesh.clone())
        };
        match &built.material {
            Material::Cutout(atlas) => {
                vec![Self { cutoff: 0.5, faces: Faces::Plant, specular: 0.05, ..textured(plan.levels - 1, atlas) }]
            }
            // A rock's coarse LODs have their ledges only in the normal map.
            Material::Mapped(maps) => vec![textured(0, &maps.color)],
            Material::Trimmed(sheet) => {
                let whole = textured(plan.levels - 1, sheet);
                let mesh = crate::spinning::only(&whole.mesh, false).into();
                Self { mesh, specular: 0.15, is_burley: true, is_weathered: true, ..whole }.split_by_glow()
            }
            Material::Plain | Material::External { .. } => match piece.recipe().impostor_source() {
                Some(Source::Surfaces(surfaces)) => surfaces,
                Some(Source::Shaders(_)) | None => Vec::new(),
            },
        }
    }

    fn hash_into(&self, hasher: &mut DefaultHasher) {
        let Mesh { positions, normals, colors, uvs, triangles, .. } = &*self.mesh;
        let vectors = [positions, normals, colors].into_iter().flatten().flat_map(Vec3::to_array);
        let numbers = vectors.chain(uvs.iter().flat_map(|uv| uv.to_array())).chain(self.color.to_array());
        let Pbr { metallic, roughness, emission, constant_emission, glow, diffuse, has_roughness_limiter } =
            self.pbr.clone().unwrap_or(Pbr::MATT);
        let factors = [metallic.0, roughness.0, emission.0, constant_emission.extend(glow)].into_iter();
        let numbers =
            numbers.chain(factors.flat_map(|own| own.to_array())).chain([self.cutoff, diffuse, self.pixel_size]);
        numbers.for_each(|number| number.to_bits().hash(hasher));
        let textures = [&self.texture, &metallic.1, &roughness.1, &emission.1];
        let sums = textures.map(|own| own.as_ref().map(|texture| crc32fast::hash(&texture.bytes)));
        (triangles, self.faces, self.filter, self.is_glass, self.is_weathered, has_roughness_limiter, sums)
            .hash(hasher);
    }
}

/// `surfaces` as they look in `view`, as `side` rows of samples from the top.
pub fn render(surfaces: &[Surface], view: &View, side: usize) -> Vec<Option<Sample>> {
    Scene::new(surfaces).render(view, side, 1)
}

/// The metres by which the highest vertex of `meshes` moves in a full wind.
pub fn top_sway<'a>(meshes: impl IntoIterator<Item = &'a Mesh>) -> f32 {
    let swaying = meshes.into_iter().flat_map(|own| own.positions.iter().zip(&own.sways));
    swaying.max_by(|a, b| a.0.y.total_cmp(&b.0.y)).map_or(0.0, |(_, sway)| sway.x)
}

/// Bakes `surfaces`, or takes their images from the disk cache. A piece that `tips` must be matt.
pub fn bake(surfaces: &[Surface], tips: bool) -> Picture {
    let points = || surfaces.iter().flat_map(|surface| surface.mesh.faces().flatten());
    let whole_box = Aabb::around(points());
    let bounds = if tips { Cylinder::within(whole_box, points()) } else { Cylinder::around(points()) };
    let area = |surface: &Surface| surface.mesh.faces().map(|face| triangle::doubled_area(face).length()).sum::<f32>();
    let whole = surfaces.iter().map(area).sum::<f32>().max(1e-9);
    let is_glass = surfaces.iter().filter(|own| own.is_glass).map(area).sum::<f32>() > whole * MOSTLY_GLASS;
    let faces = surfaces.first().map_or(Faces::Front, |first| first.faces);
    let mut hasher = DefaultHasher::new();
    surfaces.iter().for_each(|surface| surface.hash_into(&mut hasher));
    let recipe = format!("impostor {:x} {tips}", hasher.finish());
    let hemisphere = |name: &str, turned: fn(&View) -> View| {
        textures::prepare(textures::cache(), Some(&format!("{recipe} {name}")), SIDE, || {
            let scene = Scene::new(surfaces);
            images::paint(
                |_, view: &View, side| scene.render(&turned(view), side, images::SAMPLES),
                bounds,
                if faces == Faces::Plant { images::Content::Plant } else { images::Content::of(is_glass) },
            )
        })
    };
    let underside = tips.then(|| Underside {
        images: hemisphere("below", View::mirrored),
        half_size: whole_box.size() / 2.0,
        buried: -whole_box.min.y / whole_box.size().y,
    });
    let emitted = |own: &Pbr| own.emission.0.truncate() + own.constant_emission + own.glow;
    let brightest = surfaces.iter().flat_map(|surface| &surface.pbr).map(emitted).reduce(Vec3::max);
    let pbr_images = brightest.map(|brightest| {
        textures::prepare(textures::cache(), Some(&format!("{recipe} pbr")), SIDE, || {
            let scene = Scene::new(surfaces);
            images::paint_pbr(|_, view: &View, side| scene.render(view, side, images::SAMPLES), bounds, brightest)
        })
    });

    let backlight = |own: &Surface| match (own.faces, textures::cache()) {
        (Faces::Plant, Some(cache)) => cache.value(&format!("{recipe} backlight"), || mean_backlight(own)),
        (Faces::Plant, None) => mean_backlight(own),
        _ => own.backlight,
    };
    Picture {
        images: hemisphere("above", |view| *view),
        pbr_images,
        bounds,
        sway: top_sway(surfaces.iter().map(|own| &*own.mesh)),
        backlight: surfaces.iter().map(|own| backlight(own) * area(own)).sum::<Vec3>() / whole,
        specular: surfaces.iter().map(|own| own.specular * area(own)).sum::<f32>() / whole,
        burley: surfaces.iter().filter(|own| own.is_burley).map(area).sum::<f32>() / whole,
        emission: brightest.unwrap_or_default(),
        tint_power: 1.0,
        faces,
        is_glass,
        underside,
    }
}

//! The texture atlas that all plants share: leaf cards in its upper half, and rows of bark in its lower half.
//!
//! There are more tiles than fit, so a second built-in atlas has other tiles in its first places, and is otherwise the same.

mod canvas;
mod ground_cover;
mod herbs;
mod layout;
mod masses;
mod mips;
mod outline;
mod rows;
mod samples;
mod sprays;

use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError, Weak};

use serde::{Deserialize, Serialize};
use strewn_geometry::{Hash, Image, textures};

use super::{PlantError, limits};
use canvas::{Canvas, TEXELS};
pub use layout::{FOOT, Row, TILES, TILES_ACROSS, Tile};
pub use mips::CUT_OFF;
pub use outline::Outline;
use samples::Samples;

/// Texels along the side of the built-in picture.
const SIZE: usize = TEXELS * TILES_ACROSS;

/// A plant atlas. The first thread that needs the image paints or prepares it.
pub struct Picture {
    /// A user's own texels, in rows.
    given: Option<Vec<[u8; 4]>>,
    is_second: bool,
    image: OnceLock<Arc<Image>>,
    ready: OnceLock<Ready>,
}

/// All that building and drawing a plant needs of its atlas.
#[derive(Serialize, Deserialize)]
struct Ready {
    texture: Arc<Image>,
    outlines: Vec<Outline>,
    samples: Samples,
}

/// The users' atlases that are in use, so that equal ones are shared.
static GIVEN: Mutex<Vec<Weak<Picture>>> = Mutex::new(Vec::new());

fn paint_tile(tile: Tile, canvas: &mut Canvas) {
    match tile {
        Tile::Broad => sprays::BROAD.paint(canvas),
        Tile::Oak => sprays::OAK.paint(canvas),
        Tile::Birch => sprays::BIRCH.paint(canvas),
        Tile::Poplar => sprays::POPLAR.paint(canvas),
        Tile::Willow => sprays::WILLOW.paint(canvas),
        Tile::Hazel => sprays::HAZEL.paint(canvas),
        Tile::Privet => sprays::PRIVET.paint(canvas),
        Tile::Holly => sprays::HOLLY.paint(canvas),
        Tile::Blossom => sprays::BLOSSOM.paint(canvas),
        Tile::Twigs => drop(sprays::BARE.paint(canvas, 2.0)),
        Tile::Pine => sprays::pine(canvas),
        Tile::Spruce => sprays::spruce(canvas),
        Tile::Tendrils => sprays::tendrils(canvas),
        Tile::Palm => herbs::palm(canvas),
        Tile::Fern => herbs::fern(canvas),
        Tile::Cap => herbs::cap(canvas),
        Tile::Grass => drop(herbs::GRASS.paint(canvas)),
        Tile::Sward => drop(herbs::SWARD.paint(canvas)),
        Tile::TallGrass => herbs::tall_grass(canvas),
        Tile::Reed => herbs::reed(canvas),
        Tile::Poppy => herbs::poppy(canvas),
        Tile::Daisy => herbs::daisy(canvas),
        Tile::Lupin => herbs::lupin(canvas),
        Tile::Heather => herbs::heather(canvas),
        Tile::Block => masses::block(canvas),
        Tile::Clump => masses::CLUMP.paint(canvas),
        Tile::Airy => masses::AIRY.paint(canvas),
        Tile::Needles => masses::NEEDLES.paint(canvas),
        Tile::Cone => masses::cone(canvas),
        Tile::Curtain => masses::curtain(canvas),
        Tile::Star => masses::star(canvas),
        Tile::Thicket => masses::thicket(canvas),
        Tile::Maple => sprays::MAPLE.paint(canvas),
        Tile::Beech => sprays::BEECH.paint(canvas),
        Tile::Acacia => sprays::ACACIA.paint(canvas),
        Tile::Bramble => sprays::BRAMBLE.paint(canvas),
        Tile::Ivy => sprays::IVY.paint(canvas),
        Tile::Fir => sprays::fir(canvas),
        Tile::Larch => sprays::larch(canvas),
        Tile::Juniper => sprays::juniper(canvas),
        Tile::Agave => herbs::agave(canvas),
        Tile::Bracken => herbs::bracken(canvas),
        Tile::Lily => ground_cover::lily_pads(canvas),
        Tile::DeadLeaves => ground_cover::dead_leaves(canvas),
    }
}

fn paint(is_second: bool) -> Vec<[u8; 4]> {
    let mut texels = vec![[0; 4]; SIZE * SIZE];
    for number in 0..TILES {
        let (_, tile) = *Tile::NAMED.get(number + TILES).filter(|_| is_second).unwrap_or(&Tile::NAMED[number]);
        let mut canvas = Canvas::new(Hash::new(tile as u64));
        paint_tile(tile, &mut canvas);
        let corner = number / TILES_ACROSS * TEXELS * SIZE + number % TILES_ACROSS * TEXELS;
        canvas
            .finish()
            .enumerate()
            .for_each(|(index, texel)| texels[corner + index / TEXELS * SIZE + index % TEXELS] = texel);
    }
    let lines = texels[SIZE * SIZE / 2..].chunks_mut(SIZE * SIZE / 2 / layout::ROWS);
    Row::NAMED.into_iter().zip(lines).for_each(|((_, row), lines)| rows::paint(row, lines, SIZE));
    texels
}

impl Picture {
    /// The atlas that is painted by code.
    pub fn built_in() -> Arc<Self> {
        static SHARED: LazyLock<Arc<Picture>> = LazyLock::new(|| Picture::unshared().into());
        SHARED.clone()
    }

    /// The built-in atlas that has `tile`.
    pub fn built_in_with(tile: Tile) -> Arc<Self> {
        static SECOND: LazyLock<Arc<Picture>> =
            LazyLock::new(|| Picture { is_second: true, ..Picture::unshared() }.into());
        if tile.is_on_second_picture() { SECOND.clone() } else { Self::built_in() }
    }

    /// A new copy of the built-in atlas, not yet painted.
    pub fn unshared() -> Self {
        Self { given: None, is_second: false, image: OnceLock::new(), ready: OnceLock::new() }
    }

    /// A user's own, from rows of sRGB and alpha.
    pub fn given([width, height]: [usize; 2], bytes: &[u8]) -> Result<Arc<Self>, PlantError> {
        if width != height || !limits::PICTURE_SIZES.contains(&width) || bytes.len() != width * height * 4 {
            return Err(PlantError::PictureSize(width, height));
        }
        let (texels, mut known) = (bytes.as_chunks().0, GIVEN.lock().unwrap_or_else(PoisonError::into_inner));
        known.retain(|picture| picture.strong_count() > 0);
        let same = known.iter().filter_map(Weak::upgrade).find(|picture| picture.given.as_deref() == Some(texels));
        Ok(same.unwrap_or_else(|| {
            let picture = Arc::new(Self { given: Some(texels.into()), ..Self::unshared() });
            known.push(Arc::downgrade(&picture));
            picture
        }))
    }

    fn painted(&self) -> Arc<Image> {
        self.given.as_ref().map_or_else(|| mips::chain(&paint(self.is_second)), |texels| mips::chain(texels)).into()
    }

    fn ready(&self) -> &Ready {
        let make = || {
            // The uncompressed image is four times the texture's size, so it is not kept for this.
            let image = self.image.get().cloned().unwrap_or_else(|| self.painted());
            let (outlines, samples) =
                ((0..TILES).map(|tile| Outline::find(&image, tile)).collect(), Samples::new(&image));
            let [texture] = textures::prepare(textures::cache(), None, image.size, || [image]);
            Ready { texture, outlines, samples }
        };
        let cache = textures::cache().filter(|_| self.is_built_in());
        self.ready.get_or_init(|| cache.map_or_else(make, |cache| cache.value(&format!("{self:?}"), make)))
    }

    /// The image, with its mips.
    pub fn image(&self) -> &Arc<Image> {
        self.image.get_or_init(|| self.painted())
    }

    /// Whether it is not a user's.
    pub fn is_built_in(&self) -> bool {
        self.given.is_none()
    }

    /// The image as it is drawn, which may be compressed.
    pub fn texture(&self) -> &Arc<Image> {
        &self.ready().texture
    }

    /// What `tile` shows.
    pub fn outline(&self, tile: Tile) -> &Outline {
        &self.ready().outlines[tile.slot()]
    }

    /// The small mips, for the software rasteriser.
    pub(super) fn samples(&self) -> &Samples {
        &self.ready().samples
    }
}

/// Equal atlases are shared, so comparing addresses is enough.
impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let built_in = if self.is_second { "the second built-in picture" } else { "the built-in picture" };
        out.write_str(if self.is_built_in() { built_in } else { "a given picture" })
    }
}

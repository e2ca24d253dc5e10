//! What surfaces are made of.

use strewn_geometry::named;

named! {
    /// An exported tile has a glTF primitive for each material that it shows.
    Material, "material": Rock "rock", Sand "sand", Masonry "masonry", Concrete "concrete", Iron "iron",
    Interior "interior", Broken "broken", Rubble "rubble", Glass "glass", Hall "hall", Machine "machine", Core "core",
    Freight "freight", Coolant "coolant", Power "power", Ventilation "ventilation", Maintenance "maintenance",
    Backrooms "backrooms", Backfill "backfill", Transit "transit", Section "section"
}

impl Material {
    /// Its colour in sRGB, and its description.
    fn row(self) -> ([f32; 3], &'static str) {
        match self {
            Self::Rock => ([0.60, 0.43, 0.31], "The bedrock, and the plain that it has worn to"),
            Self::Sand => ([0.72, 0.59, 0.43], "Sand that has drifted since"),
            Self::Masonry => ([0.74, 0.63, 0.48], "The first era's dressed stone"),
            Self::Concrete => ([0.68, 0.68, 0.64], "The second era's cast stone"),
            Self::Iron => ([0.37, 0.35, 0.35], "The third era's plated frames"),
            Self::Interior => ([0.40, 0.37, 0.34], "The inside of a structure"),
            Self::Broken => ([0.55, 0.50, 0.44], "Where a structure has broken off"),
            Self::Rubble => ([0.53, 0.46, 0.38], "What has fallen, in heaps"),
            Self::Glass => ([0.20, 0.18, 0.18], "What a catastrophe melted"),
            Self::Hall => ([0.58, 0.57, 0.53], "The lining of an underground complex"),
            Self::Machine => ([0.33, 0.37, 0.40], "Plant that stands in a hall"),
            Self::Core => ([0.35, 0.85, 0.90], "A reactor's core"),
            Self::Freight => ([0.66, 0.50, 0.30], "The lining of a freight tunnel"),
            Self::Coolant => ([0.30, 0.55, 0.62], "The lining of a coolant line"),
            Self::Power => ([0.64, 0.33, 0.28], "The lining of a power duct"),
            Self::Ventilation => ([0.56, 0.66, 0.54], "The lining of an airway"),
            Self::Maintenance => ([0.52, 0.45, 0.60], "The lining of a maintenance gallery"),
            Self::Backrooms => ([0.72, 0.66, 0.42], "The walls of a field of cells"),
            Self::Backfill => ([0.27, 0.25, 0.26], "The fill of a machine envelope"),
            Self::Transit => ([0.80, 0.79, 0.76], "The lining of the transit line"),
            Self::Section => ([0.42, 0.31, 0.24], "The cut at the edge of the world"),
        }
    }

    /// Its colour in sRGB.
    pub fn color(self) -> [f32; 3] {
        self.row().0
    }

    /// A description in a few words.
    pub fn description(self) -> &'static str {
        self.row().1
    }

    /// Whether plants may stand on it.
    pub fn is_ground(self) -> bool {
        matches!(self, Self::Rock | Self::Sand)
    }
}

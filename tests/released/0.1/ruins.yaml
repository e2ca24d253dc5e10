preset: quick
seed: 7
size: 460
voxel: 4
structures: true
steps:
  - {kind: obelisk, purpose: Marks the well, material: masonry, size: [12, 120, 12], on_ground: true, roughness: 0.6}
  - {kind: cellar, operation: subtract, material: hall, size: [14, 3, 9], position: [40, -20, 0]}
zones:
  - {position: [40, -20, 0], size: [20, 8, 20], fineness: 4}

//! Tests of the land: erosion, earthworks, routes and settlements.

mod earthworks;
mod ecology;
mod landscapes;
mod routes;
mod settlements;

//! A mesh for each named part of a file.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use rayon::prelude::*;

use super::weld::UNUSED;
use super::{Groups, Mesh, MeshError, MeshOptions, Soup};
use crate::geom::{Bounds, Congruence, Pose, Rigid};

/// A part is a copy of another if they differ by at most this share of their coordinates. That is only what placing an
/// instance rounds off, so sharing a mesh changes no answer.
const COPY_ROUNDINGS: f64 = 32.0 * f64::EPSILON;

/// A part of an assembly, as a mesh in a pose.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Instance {
    /// The part's name, which no other part has.
    pub name: String,
    /// Its name in the file, which other parts may have too.
    pub given_name: String,
    /// The mesh of the first part of this shape, where that part lies.
    pub mesh: Mesh,
    /// The number of the shape. Shapes are counted from 0 as they first appear.
    pub shape: usize,
    /// The motion that takes `mesh` to this part.
    pub pose: Pose,
}

/// The polygons from one name in a file to the next.
struct Section<'a> {
    name: &'a str,
    polygons: Range<usize>,
}

/// A directed edge, by the bits of its ends' coordinates.
type Edge = [[u64; 3]; 2];

impl Soup {
    /// The name and the polygons of each part, in the order of their first polygons. Polygons before
    /// any name are called `unnamed`.
    ///
    /// A name that comes again is a new part, unless its faces carry on the
    /// surface of an earlier one. Some exporters repeat a part's name for each of its materials.
    pub fn parts<'a>(
        &'a self,
        unnamed: &'a str,
    ) -> Result<(Vec<&'a str>, Vec<Vec<usize>>), MeshError> {
        // Errors then count faces and vertices as the file does.
        self.clone().check_and_scale(1.0)?;
        let polygons: Vec<&[u32]> = self.polygons().collect();
        let sections = self.sections(unnamed, &polygons);
        let gathered = self.join_sections(&sections, &polygons);
        let names = gathered.iter().map(|own| sections[own[0] as usize].name).collect();
        let members = |own: &Vec<u32>| {
            own.iter().flat_map(|&at| sections[at as usize].polygons.clone()).collect()
        };
        Ok((names, gathered.iter().map(members).collect()))
    }

    /// A mesh of each of the [`parts`](Self::parts). The first has the warnings of the whole.
    pub fn into_parts(
        self,
        unnamed: &str,
        options: &MeshOptions,
    ) -> Result<Vec<(String, Mesh)>, MeshError> {
        let (names, soups) = self.into_soups(unnamed, options)?;
        let meshes: Vec<_> =
            soups.into_par_iter().map(|soup| Mesh::from_soup(soup, options)).collect();
        distinct(&names).into_iter().zip(meshes).map(|(name, mesh)| Ok((name, mesh?))).collect()
    }

    /// The [`parts`](Self::parts), of which those that are moved copies of an earlier one share its mesh.
    pub fn into_instances(
        self,
        unnamed: &str,
        options: &MeshOptions,
    ) -> Result<Vec<Instance>, MeshError> {
        let (names, soups) = self.into_soups(unnamed, options)?;
        let (mut shapes, mut alike, mut placed) =
            (Vec::<Self>::new(), HashMap::<_, Vec<usize>>::new(), Vec::new());
        for soup in soups {
            // A copy's distances are the same but for rounding, which seldom reaches this far up.
            let spread: f64 = soup.positions.iter().map(|p| (p - soup.positions[0]).norm()).sum();
            let candidates =
                alike.entry((soup.positions.len(), spread.to_bits() >> 32)).or_default();
            let largest = Bounds::around(soup.positions.iter().copied()).largest_coordinate();
            let copy_of = |&shape: &usize| {
                let first = &shapes[shape];
                let most = COPY_ROUNDINGS * largest.max(first.positions[0].coords.amax());
                let found = first
                    .polygons()
                    .eq(soup.polygons())
                    .then(|| Congruence::between(&first.positions, &soup.positions, most))??;
                Some((
                    shape,
                    Rigid { translation: found.motion.translation * options.scale, ..found.motion }
                        .to_pose(),
                ))
            };
            if let Some((shape, pose)) = candidates.iter().find_map(copy_of) {
                shapes[shape].known_step = shapes[shape].known_step.max(soup.known_step);
                placed.push((shape, pose));
            } else {
                candidates.push(shapes.len());
                placed.push((shapes.len(), Pose::identity()));
                shapes.push(soup);
            }
        }
        let meshes: Vec<_> =
            shapes.into_par_iter().map(|soup| Mesh::from_soup(soup, options)).collect();
        let instance = |((name, given_name), (shape, pose)): (_, (usize, Pose))| {
            Ok(Instance { name, given_name, mesh: meshes[shape].clone()?, shape, pose })
        };
        distinct(&names).into_iter().zip(names).zip(placed).map(instance).collect()
    }

    fn into_soups(
        self,
        unnamed: &str,
        options: &MeshOptions,
    ) -> Result<(Vec<String>, Vec<Self>), MeshError> {
        self.check_damage(options)?;
        let (names, parts) = self.parts(unnamed)?;
        // One plain part may have too few digits to show how the file was rounded.
        let (of_file, mut numbers) =
            (self.digit_step().max(self.known_step), vec![UNUSED; self.positions.len()]);
        let part = |own: &Vec<usize>| {
            let mut soup = self.subset(own, &mut numbers);
            let largest = Bounds::around(soup.positions.iter().copied()).largest_coordinate();
            (soup.known_step, soup.deflection) =
                (of_file.max(self.known_rounding * largest), self.deflection);
            soup
        };
        let mut soups: Vec<Self> = parts.iter().map(part).collect();
        let first = soups.first_mut().ok_or(MeshError::Empty)?;
        self.warnings().into_iter().for_each(|warning| first.warn(warning));
        Ok((names.into_iter().map(Into::into).collect(), soups))
    }

    /// The sections that have a face.
    fn sections<'a>(&'a self, unnamed: &'a str, polygons: &[&[u32]]) -> Vec<Section<'a>> {
        let named = self.part_starts.iter().map(|(name, start)| (name.as_str(), *start));
        let ends = named.clone().map(|(_, start)| start).chain([polygons.len()]);
        std::iter::once((unnamed, 0))
            .chain(named)
            .zip(ends)
            .map(|((name, start), end)| Section { name, polygons: start..end })
            .filter(|it| polygons[it.polygons.clone()].iter().any(|corners| corners.len() >= 3))
            .collect()
    }

    /// The sections of each part. Two of one name are joined where they share an open edge.
    fn join_sections(&self, sections: &[Section], polygons: &[&[u32]]) -> Vec<Vec<u32>> {
        let mut uses = HashMap::<&str, usize>::new();
        sections.iter().for_each(|section| *uses.entry(section.name).or_default() += 1);
        let (mut groups, mut unmatched) = (Groups::new(sections.len()), HashMap::new());
        for (section, number) in
            sections.iter().zip(0u32..).filter(|(it, _)| !self.has_whole_parts && uses[it.name] > 1)
        {
            for [from, to] in self.open_edges(&polygons[section.polygons.clone()]) {
                match unmatched.remove(&(section.name, [to, from])) {
                    Some(earlier) => groups.join(earlier, number),
                    None => _ = unmatched.insert((section.name, [from, to]), number),
                }
            }
        }
        groups.gather(0..sections.len() as u32)
    }

    /// The edges that an odd number of these `polygons` have, whichever way they are wound.
    fn open_edges(&self, polygons: &[&[u32]]) -> HashSet<Edge> {
        let place = |&vertex: &u32| {
            self.positions[vertex as usize].coords.data.0[0].map(|x| (x + 0.0).to_bits())
        };
        let mut open = HashSet::new();
        for corners in polygons {
            let ring = corners.iter().map(place);
            for (from, to) in ring.clone().zip(ring.cycle().skip(1)).filter(|(a, b)| a != b) {
                if !open.remove(&[to, from]) && !open.remove(&[from, to]) {
                    open.insert([from, to]);
                }
            }
        }
        open
    }

    /// A soup of these `polygons`, with only the vertices that they use. `numbers` has no vertex's number before or after.
    fn subset(&self, polygons: &[usize], numbers: &mut [u32]) -> Self {
        let mut soup = Self::default();
        let rings = || polygons.iter().map(|&it| self.polygon(it)).filter(|it| it.len() >= 3);
        for corners in rings() {
            for &vertex in corners {
                if numbers[vertex as usize] == UNUSED {
                    numbers[vertex as usize] = soup.positions.len() as u32;
                    soup.positions.push(self.positions[vertex as usize]);
                }
            }
            soup.add_polygon(corners.iter().map(|&vertex| numbers[vertex as usize]));
        }
        rings().flatten().for_each(|&vertex| numbers[vertex as usize] = UNUSED);
        soup
    }
}

/// Numbers each name that comes again, as in `bolt (2)`, passing over the numbers that the file itself has used.
fn distinct(names: &[String]) -> Vec<String> {
    let names = Vec::from_iter(names.iter().map(String::as_str));
    let (taken, mut counts) = (HashSet::<&str>::from_iter(names.iter().copied()), HashMap::new());
    let numbered = |name| loop {
        let count = *counts.entry(name).and_modify(|count| *count += 1).or_insert(1usize);
        let candidate = format!("{name} ({count})");
        if count == 1 {
            break String::from(name);
        } else if !taken.contains(candidate.as_str()) {
            break candidate;
        }
    };
    names.into_iter().map(numbered).collect()
}

//! A mesh for each named part of a file.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::rounding::Rounding;
use super::{Groups, Mesh, MeshError, MeshOptions, Soup};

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
    /// A name that comes again is a new part, such as `bolt (2)`, unless its faces carry on the
    /// surface of an earlier one. Some exporters repeat a part's name for each of its materials.
    pub fn parts(&self, unnamed: &str) -> Result<(Vec<String>, Vec<Vec<usize>>), MeshError> {
        // Errors then count faces and vertices as the file does.
        self.clone().check_and_scale(1.0)?;
        let polygons: Vec<&[u32]> = self.polygons().collect();
        let sections = self.sections(unnamed, &polygons);
        let gathered = self.join_sections(&sections, &polygons);
        let names = distinct(gathered.iter().map(|own| sections[own[0] as usize].name).collect());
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
        self.check_damage(options)?;
        let (names, parts) = self.parts(unnamed)?;
        let mut soups: Vec<Soup> = parts.iter().map(|own| self.subset(own)).collect();
        let first = soups.first_mut().ok_or(MeshError::Empty)?;
        self.warnings().into_iter().for_each(|warning| first.warn(warning));
        // One plain part may have too few digits to show how the file was rounded.
        let of_file = Rounding::of(&self.positions, options.scale).step;
        let finish = |(name, soup): (String, Soup)| {
            let mesh = Mesh::from_soup(soup, options)?;
            let known = self.known_rounding * mesh.bounds().largest_coordinate();
            let step = mesh.rounding_step().max(of_file).max(known);
            Ok((name, mesh.with_rounding_step(step)))
        };
        names.into_iter().zip(soups).map(finish).collect()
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
        for (section, number) in sections.iter().zip(0u32..).filter(|(it, _)| uses[it.name] > 1) {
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

    /// A soup of these `polygons`, with only the vertices that they use.
    fn subset(&self, polygons: &[usize]) -> Self {
        let (mut soup, mut numbers) = (Self::default(), HashMap::new());
        for corners in polygons.iter().map(|&it| self.polygon(it)).filter(|it| it.len() >= 3) {
            for &vertex in corners {
                numbers.entry(vertex).or_insert_with(|| {
                    soup.positions.push(self.positions[vertex as usize]);
                    soup.positions.len() as u32 - 1
                });
            }
            soup.add_polygon(corners.iter().map(|vertex| numbers[vertex]));
        }
        soup
    }
}

/// Numbers each name that comes again, passing over the numbers that the file itself has used.
fn distinct(names: Vec<&str>) -> Vec<String> {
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

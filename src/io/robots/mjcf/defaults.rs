//! MJCF's default classes, through which an element gets the attributes that it lacks.

use std::collections::HashMap;

use crate::io::Problem;
use crate::io::text::quoted;
use crate::io::xml::Element;
use crate::suggest;

pub(super) const MAIN: &str = "main";

/// The `<default>` elements that make up each class, the one that wins first.
pub(super) struct Classes<'a>(HashMap<&'a str, Vec<Element<'a>>>);

impl<'a> Classes<'a> {
    pub fn read(root: Element<'a>) -> Result<Self, Problem> {
        let mut classes = HashMap::from([(MAIN, Vec::new())]);
        for section in root.all("default") {
            classes.entry(MAIN).or_default().insert(0, section);
            let mut pending = Vec::from_iter(section.all("default").map(|nested| (nested, MAIN)));
            while let Some((class, parent)) = pending.pop() {
                let (name, chain) =
                    (class.attribute("class")?, [&[class], &classes[parent][..]].concat());
                if classes.insert(name, chain).is_some() {
                    return Err(class.problem(format!("is a second class named {}", quoted(name))));
                }
                pending.extend(class.all("default").map(|nested| (nested, name)));
            }
        }
        Ok(Self(classes))
    }

    /// The attributes of `element`, whose class is its own or else the one that it `inherits`.
    pub fn apply(
        &self,
        element: Element<'a>,
        inherits: &'a str,
    ) -> Result<Attributes<'a>, Problem> {
        let class = element.get("class").unwrap_or(inherits);
        let unknown = || {
            let hint = suggest::hint(class, self.0.keys().copied());
            element.problem(format!(
                "has the class {}, which no <default> declares.{hint}",
                quoted(class)
            ))
        };
        let defaults = self
            .0
            .get(class)
            .ok_or_else(unknown)?
            .iter()
            .flat_map(|it| it.all(element.name()).rev());
        Ok(Attributes { class, sources: [element].into_iter().chain(defaults).collect() })
    }

    /// Whether the main class gives this attribute to elements of this `kind`.
    pub fn main_sets(&self, kind: &'a str, attribute: &str) -> bool {
        self.0[MAIN].iter().flat_map(|it| it.all(kind)).any(|it| it.get(attribute).is_some())
    }
}

/// An element with its defaults.
#[derive(Clone)]
pub(super) struct Attributes<'a> {
    pub class: &'a str,
    /// The element itself, and then those of its kind in its classes.
    sources: Vec<Element<'a>>,
}

impl<'a> Attributes<'a> {
    /// An element of a kind that takes no defaults.
    pub fn own(element: Element<'a>) -> Self {
        Self { class: MAIN, sources: vec![element] }
    }

    pub fn element(&self) -> Element<'a> {
        self.sources[0]
    }

    pub fn defaults(&self) -> &[Element<'a>] {
        &self.sources[1..]
    }

    /// The first source that has any of these attributes, or else the element itself.
    pub fn source_of(&self, any: &[&str]) -> Element<'a> {
        let has_one = |source: &&Element| any.iter().any(|name| source.get(name).is_some());
        *self.sources.iter().find(has_one).unwrap_or(&self.sources[0])
    }

    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.source_of(&[name]).get(name)
    }

    pub fn numbers<const N: usize>(&self, name: &str) -> Result<Option<[f64; N]>, Problem> {
        self.source_of(&[name]).numbers(name)
    }

    /// A geom's size. A source with fewer than three numbers leaves the rest to the next.
    pub fn size(&self) -> Result<[f64; 3], Problem> {
        let mut size = [0.0; 3];
        for source in self.sources.iter().rev() {
            size.iter_mut()
                .zip(source.number_list("size")?)
                .for_each(|(side, given)| *side = given);
        }
        Ok(size)
    }
}

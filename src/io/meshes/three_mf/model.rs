//! One model of a 3MF file: its objects and its build, in metres.

use std::collections::HashMap;

use nalgebra::{Matrix3, Matrix3x4, Matrix4};

use crate::geom::Point;
use crate::io::Problem;
use crate::io::text::quoted;
use crate::io::xml::{Element, Tree};
use crate::mesh::Soup;
use crate::suggest;

const METRES_A_UNIT: [(&str, f64); 6] = [
    ("micron", 1e-6),
    ("millimeter", 1e-3),
    ("centimeter", 1e-2),
    ("inch", 0.0254),
    ("foot", 0.3048),
    ("meter", 1.0),
];
/// A matrix that stretches by less than this is a turn whose entries were rounded to about six digits.
const ROUNDED_TURN: f64 = 1e-5;

/// An item of the build, or a component of an object.
#[derive(Clone)]
pub(super) struct Placement {
    /// The model that has the object, if that is another one.
    pub path: Option<String>,
    pub id: String,
    pub place: Matrix4<f64>,
}

pub(super) enum Content {
    Mesh(Box<Soup>),
    Components(Vec<Placement>),
}

pub(super) struct Object {
    pub name: Option<String>,
    pub content: Content,
}

pub(super) struct ModelFile {
    pub objects: HashMap<String, Object>,
    pub build: Vec<Placement>,
}

impl ModelFile {
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let tree = Tree::parse(text)?;
        let root = Element::root(&tree, "model")?;
        let unit = root.get("unit").unwrap_or("millimeter");
        let unknown = || {
            root.problem(format!(
                "has an {}",
                suggest::unknown("unit", unit, METRES_A_UNIT.map(|it| it.0))
            ))
        };
        let (_, metres) = *METRES_A_UNIT
            .iter()
            .find(|(name, _)| unit.eq_ignore_ascii_case(name))
            .ok_or_else(unknown)?;
        let mut objects = HashMap::new();
        for element in root.all("resources").flat_map(|it| it.all("object")) {
            let id = element.attribute("id")?.trim();
            if objects.insert(id.into(), object(element, metres)?).is_some() {
                return Err(element.problem(format!("has the id {} of an earlier one", quoted(id))));
            }
        }
        let items = root.all("build").flat_map(|it| it.all("item"));
        Ok(Self {
            objects,
            build: items.map(|it| placement(it, metres)).collect::<Result<_, _>>()?,
        })
    }
}

fn object(element: Element, metres: f64) -> Result<Object, Problem> {
    let content = match (element.first("mesh"), element.first("components")) {
        (Some(it), _) => Content::Mesh(mesh(it, metres)?.into()),
        (_, Some(it)) => Content::Components(
            it.all("component").map(|it| placement(it, metres)).collect::<Result<_, _>>()?,
        ),
        _ => {
            return Err(
                element.problem("has neither a mesh nor components; export it as triangles")
            );
        }
    };
    let name = element.get("name").map(str::trim).filter(|name| !name.is_empty());
    Ok(Object { name: name.map(Into::into), content })
}

fn mesh(element: Element, metres: f64) -> Result<Soup, Problem> {
    if let Some(lattice) = element.children().find(|it| it.name().ends_with("beamlattice")) {
        return Err(lattice.unsupported("export the lattice as triangles"));
    }
    let mut soup = Soup::default();
    for vertex in element.child("vertices")?.all("vertex") {
        let [x, y, z] = ["x", "y", "z"].map(|axis| {
            vertex.numbers::<1>(axis)?.ok_or_else(|| vertex.problem(format!("has no '{axis}'")))
        });
        soup.positions.push(Point::new(x?[0], y?[0], z?[0]));
    }
    for triangle in element.child("triangles")?.all("triangle") {
        let count = soup.positions.len();
        let [a, b, c] = ["v1", "v2", "v3"].map(|corner| {
            let vertex = triangle.count(corner)?.filter(|&vertex| vertex < count);
            vertex.ok_or_else(|| {
                triangle.problem(format!("needs a '{corner}' that is one of the {count} vertices"))
            })
        });
        soup.add_polygon([a?, b?, c?].map(|vertex| vertex as u32));
    }
    soup.known_step = soup.digit_step() * metres;
    soup.positions.iter_mut().for_each(|p| *p *= metres);
    Ok(soup)
}

fn placement(element: Element, metres: f64) -> Result<Placement, Problem> {
    let mut place = Matrix4::identity();
    if let Some(entries) = element.numbers::<12>("transform")? {
        let given = Matrix3x4::from_column_slice(&entries);
        place
            .fixed_view_mut::<3, 3>(0, 0)
            .copy_from(&unstretched(given.fixed_columns::<3>(0).into()));
        place.fixed_view_mut::<3, 1>(0, 3).copy_from(&(given.column(3) * metres));
    }
    let path =
        element.attributes().find(|(name, _)| name.ends_with(":path")).map(|(_, path)| path.into());
    Ok(Placement { path, id: element.attribute("objectid")?.trim().into(), place })
}

/// The turn that a matrix was rounded from, if any, so that the instances of a part stay copies of each other.
fn unstretched(matrix: Matrix3<f64>) -> Matrix3<f64> {
    let stretch = |it: Matrix3<f64>| it.tr_mul(&it) - Matrix3::identity();
    // Each of Newton's steps squares the stretch.
    let step = |it: Matrix3<f64>| it - it * stretch(it) / 2.0;
    if stretch(matrix).amax() <= ROUNDED_TURN { step(step(matrix)) } else { matrix }
}

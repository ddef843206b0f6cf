//! Spheres that cover a solid, against samples and analytic values.

use hullwright::cover::{Sphere, SphereOptions, approximate_spheres, certify_spheres};
use hullwright::{ApproximateError, ErrorLimit, Mesh, Model, Point, Random, Vector};

use crate::approximate::cuboid;
use crate::support::program::Sandbox;
use crate::support::{assert_close, brute, shapes};

#[test]
fn spheres_hold_every_sample_and_swell_by_no_more_than_their_error() {
    let mut random = Random::new(1);
    let sheet = shapes::soup(&cuboid([0.0; 3], [1.0; 3])[..4]);
    for (number, mesh) in
        [shapes::case("ell.obj"), shapes::built_in("torus"), shapes::lump(&mut random, 30), sheet]
            .iter()
            .enumerate()
    {
        let (pose, scale) = (shapes::pose(&mut random, 5.0), [1.0, 1e-3, 1e3, 1.0][number]);
        let mesh = shapes::mapped(mesh, |p| pose * p * scale);
        let found = approximate_spheres(&mesh, &SphereOptions::default()).unwrap();
        assert!(found.error_share <= 0.05);
        let triangles = brute::triangles(&mesh, &Default::default());
        let is_inside = |p: &Point| number < 3 && brute::encloses(&triangles, p);
        let is_held =
            |p: &Point| found.spheres.iter().any(|it| (p - it.centre).norm() <= it.radius);
        for _ in 0..1000 {
            let [a, b, c] = triangles[random.below(triangles.len())];
            assert!(
                is_held(&a) && is_held(&a.lerp(&b.lerp(&c, random.uniform()), random.uniform()))
            );
            let anywhere = mesh.bounds().centre()
                + shapes::offset(&mut random).component_mul(&mesh.bounds().size()) / 2.0;
            assert!(is_held(&anywhere) || !is_inside(&anywhere));
            let sphere = found.spheres[random.below(found.spheres.len())];
            let p = sphere.centre + shapes::offset(&mut random).normalize() * sphere.radius;
            assert!(
                brute::least(triangles.iter().map(|it| brute::point_to_triangle(&p, it)))
                    <= found.error
                    || is_inside(&p)
            );
        }
        let certificate = certify_spheres(&mesh, &found.spheres, false).unwrap();
        assert!(certificate.uncovered.is_none() && certificate.swell <= 1.01 * found.error);
    }
}

#[test]
fn one_sphere_goes_round_a_cube_and_a_hopeless_error_is_refused() {
    let cube = shapes::soup(&cuboid([-1.0; 3], [1.0; 3]));
    let only =
        approximate_spheres(&cube, &SphereOptions::default().with_max_spheres(Some(1))).unwrap();
    assert_close(only.error, 3f64.sqrt() - 1.0, 0.01);
    let fine = SphereOptions::default().with_error(Some(ErrorLimit::Share(1e-4)));
    assert_eq!(approximate_spheres(&cube, &fine).unwrap_err(), ApproximateError::TooManySpheres);
}

#[test]
fn a_gap_in_the_middle_of_a_covered_surface_is_found() {
    let cube: Mesh = Model::cuboid(Vector::repeat(2.0)).unwrap().mesh().clone();
    let corner = |k: u32| Sphere {
        centre: Vector::from_fn(|axis, _| f64::from(k >> axis & 1) * 2.0 - 1.0).into(),
        radius: 1.5,
    };
    let spheres = Vec::from_iter((0..8).map(corner));
    let found = certify_spheres(&cube, &spheres, false).unwrap();
    assert_close(found.gap, 3f64.sqrt() - 1.5, 0.003);
    assert_close(found.swell, 1.5, 0.02);
    assert!(found.gap >= 3f64.sqrt() - 1.5 && found.uncovered.unwrap().coords.norm() < 0.01);
    assert!(certify_spheres(&cube, &spheres, true).unwrap().uncovered.is_none());
}

#[test]
fn every_output_is_verified_and_a_shrunken_sphere_is_not() {
    let sandbox = Sandbox::new();
    for output in ["s.csv", "s.yml", "s.urdf", "s.xml"] {
        let made =
            sandbox.json(&format!("approximate torus --scale 0.1 --max-spheres 12 -o {output}"));
        let found = sandbox.json(&format!("verify torus --scale 0.1 {output} --error 5%"));
        assert_eq!((&found["spheres"], &found["valid"]), (&made["spheres"], &true.into()));
    }
    let shape = |form: &str| {
        format!(
            r#"<collision><origin xyz="0.3 0 0" rpy="1 0 0"/><geometry>{form}</geometry></collision>"#
        )
    };
    let (bar, rod) =
        (shape(r#"<box size="0.5 0.1 0.1"/>"#), shape(r#"<cylinder radius="0.05" length="0.3"/>"#));
    let joint =
        r#"<joint name="j" type="continuous"><parent link="no"/><child link="b: #1"/></joint>"#;
    sandbox.write("arm.urdf", format!(r#"<robot name="r"><link name="no">{bar}{rod}</link><link name="b: #1">{rod}</link>{joint}</robot>"#));
    for output in ["copy.urdf", "copy.yml"] {
        let made =
            sandbox.json(&format!("robot approximate arm.urdf --max-spheres 20 -o {output}"));
        let found = sandbox.json(&format!("verify arm.urdf {output} --error 0.04"));
        assert_eq!([0, 1].map(|k| found[k]["spheres"].as_u64().unwrap()).iter().sum::<u64>(), 20);
        assert_eq!(found[1]["spheres"], made[1]["spheres"]);
    }
    sandbox.write("less.yml", sandbox.read("copy.yml").replacen("radius: 0.", "radius: 0.0", 1));
    sandbox.refuses("verify arm.urdf less.yml", &["do not cover 1 of 2"]);
    let nested =
        sandbox.read("copy.yml").replace("collision_link_names", "unused").replace('\n', "\n  ");
    for (setting, words) in [
        ("collision_sphere_buffer: -0.01", "2 of 2"),
        ("collision_sphere_buffer: {no: -0.01}", "1 of 2"),
        ("collision_link_names: [no]", "1 of 2"),
    ] {
        sandbox.write("set.yml", format!("kinematics:\n  {nested}{setting}"));
        sandbox.refuses("verify arm.urdf set.yml", &[words]);
    }
    let geoms =
        r#"<geom type="box" size="0.1 0.1 0.1"/><geom size="0.1" pos="1 0 0" contype="2"/>"#;
    sandbox.write(
        "two.xml",
        format!(r#"<mujoco><worldbody><body name="c"><joint/>{geoms}</body></worldbody></mujoco>"#),
    );
    sandbox.run("robot approximate two.xml --max-spheres 4 -o out/two.xml");
    assert_eq!(sandbox.json("verify two.xml out/two.xml")[1]["spheres"], 1);
    sandbox.refuses("robot approximate arm.urdf --max-spheres 1 -o copy.yml", &["from 2"]);
}

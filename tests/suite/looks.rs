//! Materials and textures as people's files name them, and the files that exports write for them.

use crate::support::program::Sandbox;

const SHEET: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1\nvt 1 1 0\nvt 0 1\n";

/// A BMP of one pixel.
fn pixel(level: u8) -> Vec<u8> {
    let words = [58, 0, 54, 40, 1, 1, 1 | 24 << 16, 0, 4, 0, 0, 0, 0, u32::from(level)];
    b"BM".iter().copied().chain(words.into_iter().flat_map(u32::to_le_bytes)).collect()
}

fn files_in(sandbox: &Sandbox, folder: &str, ending: &str) -> Vec<String> {
    let names = sandbox.path(folder).read_dir().into_iter().flatten();
    let names = names.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.ends_with(ending)).collect()
}

fn sheet(sandbox: &Sandbox, materials: &str) {
    let faces = "usemtl old wood # worn\nf -4/1 -3/2 \\\n -2/-2 -1/4 # top\nl 1 2 3\n";
    sandbox.write("in/model/sheet.obj", format!("\u{feff}mtllib my sheet.mtl\r\n{SHEET}{faces}"));
    sandbox.write("in/model/my sheet.mtl", format!("newmtl old  wood\n\tKd 0,5\n{materials}"));
}

#[test]
fn a_texture_is_found_however_an_exporter_names_it() {
    for (typed, place) in [
        ("wood.bmp", "model/wood.bmp"),
        ("-s 2 3 -o 0.5 -clamp on old wood.bmp", "model/old wood.bmp"),
        ("maps\\wood.bmp", "model/maps/wood.bmp"),
        ("C:\\Users\\me\\wood.bmp", "model/wood.bmp"),
        ("../textures/wood.bmp", "textures/wood.bmp"),
        ("wood.bmp", "materials/textures/wood.bmp"),
    ] {
        let sandbox = Sandbox::new();
        sheet(&sandbox, &format!("map_Kd {typed}"));
        sandbox.write(&format!("in/{place}"), pixel(9));
        let (_, notes) = sandbox.run_noting("approximate in/model/sheet.obj -o sheet.urdf");
        assert!(!notes.contains("warning"), "{typed}: {notes}");
        let texture = &files_in(&sandbox, "sheet_cells_visual", ".png")[0];
        assert!(
            sandbox
                .read("sheet_cells_visual/material_0.mtl")
                .contains(&format!("map_Kd {texture}"))
        );
        let corner = if typed.starts_with("-s") { "vt 2.5 3\n" } else { "vt 1 1\n" };
        assert!(sandbox.read("sheet_cells_visual/material_0.obj").contains(corner), "{typed}");
    }
}

#[test]
fn a_model_reaches_no_image_outside_its_own_folders_and_no_other_file() {
    let sandbox = Sandbox::new();
    let private = sandbox.write("in/private/photo.bmp", pixel(9));
    sandbox.write("in/model/notes.png", "these are not pixels");
    #[cfg(unix)]
    std::os::unix::fs::symlink(&private, sandbox.path("in/model/link.bmp")).unwrap();
    for typed in
        ["../private/photo.bmp", private.to_str().unwrap(), "link.bmp", "notes.png", "missing.png"]
    {
        sheet(&sandbox, &format!("map_Kd {typed}"));
        let (_, notes) = sandbox.run_noting("approximate in/model/sheet.obj -o sheet.sdf");
        assert!(notes.contains("the visual lacks the texture"), "{typed}: {notes}");
        assert!(files_in(&sandbox, "sheet_sdf_visual", ".png").is_empty());
        assert!(sandbox.read("sheet.sdf").contains("<diffuse>0.5 0.5 0.5 1</diffuse>"));
    }
}

#[test]
fn a_texture_is_found_in_any_case_and_two_folders_up() {
    for (typed, file) in
        [("wood.bmp", "in/model/Wood.BMP"), ("../../textures/a.bmp", "textures/a.bmp")]
    {
        let sandbox = Sandbox::new();
        sandbox.write(file, pixel(9));
        sheet(&sandbox, &format!("map_Kd {typed}"));
        sandbox.run("approximate in/model/sheet.obj -o sheet.sdf");
        assert_eq!(files_in(&sandbox, "sheet_sdf_visual", ".png").len(), 1, "{typed}");
    }
}

#[test]
fn an_export_removes_its_own_old_textures_and_spares_all_others() {
    let sandbox = Sandbox::new();
    sheet(&sandbox, "map_Kd wood.bmp");
    let export = |level| {
        sandbox.write("in/model/wood.bmp", pixel(level));
        sandbox.run("approximate in/model/sheet.obj -o sheet.xml");
        files_in(&sandbox, "sheet_xml_visual", ".png")
    };
    let first = export(1);
    let second = export(2);
    assert!(second.len() == 1 && second != first);
    sandbox.write("sheet_xml_visual/mine.png", "mine");
    assert_eq!(export(3).len(), 2);
    // A renamed export keeps its textures, as the new one gets another folder.
    std::fs::rename(sandbox.path("sheet.xml"), sandbox.path("kept.xml")).unwrap();
    let before = files_in(&sandbox, "sheet_xml_visual", ".png");
    assert_eq!(export(4), before);
    assert!(sandbox.read("sheet.xml").contains("sheet_xml_2_visual/"));
}

//! `bsp portals`, `bsp pvs` and `bsp visible`, and the `view` of a level.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::bsp::{BspArgs, FRAGMENT_COLUMNS, fragment_rows};
use super::console::{Console, Destination};
use super::meshes::note_thin_walls;
use super::typed::parse_point;
use super::{Done, Failure, refused_at, solid_failure};
use crate::front::{
    has_extension, is_part_of_a_mesh, level_page, obj_records, row, significant, stem,
};
use crate::solid::BspOptions;
use crate::visibility::Portal;
use crate::{Bsp, Mesh, Point, VisibilityOptions, VisibleSets};

#[derive(clap::Args)]
pub(super) struct BudgetArgs {
    /// How many times the lines from one leaf may be tried on a portal, before it gets a rougher set [default: 20000]
    #[arg(long, value_name = "N")]
    budget: Option<usize>,
}

#[derive(clap::Args)]
pub(super) struct PvsArgs {
    /// Compare the sets with what rays meet from this many random eyes
    #[arg(long, value_name = "N", default_value_t = 100)]
    eyes: u16,
    #[command(flatten)]
    budget: BudgetArgs,
    #[command(flatten)]
    level: BspArgs,
}

#[derive(clap::Args)]
pub(super) struct VisibleArgs {
    /// The viewpoint
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    eye: Point,
    /// The sets that `bsp pvs` wrote [default: work out the eye's own]
    #[arg(long, value_name = "FILE", conflicts_with = "budget")]
    pvs: Option<PathBuf>,
    /// Give the corners of the faces' fragments, as `bsp order` does
    #[arg(long)]
    fragments: bool,
    #[command(flatten)]
    budget: BudgetArgs,
    #[command(flatten)]
    level: BspArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Walking through a level")]
pub(super) struct LevelArgs {
    /// Show the mesh as a level: an eye to move about, the portals, and what is culled
    #[arg(long)]
    portals: bool,
    /// Where the eye starts. It implies --portals
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    eye: Option<Point>,
    #[command(flatten)]
    budget: BudgetArgs,
}

impl BudgetArgs {
    fn options(&self) -> VisibilityOptions {
        let options = VisibilityOptions::default();
        options.with_budget(self.budget.unwrap_or(options.budget))
    }

    /// Works out the sets of all leaves, and warns if any is rough.
    fn all_sets<'a>(
        &self,
        tree: &'a Bsp,
        path: &Path,
        console: &Console,
    ) -> Result<VisibleSets<'a>, Failure> {
        let sets = VisibleSets::with_progress(tree, &self.options(), &console.progress());
        sets.inspect(|sets| console.tell(sets.notice())).map_err(solid_failure(path))
    }
}

pub(super) fn write_portals(level: &BspArgs, console: &Console) -> Done {
    let Some(path) = level.output.as_deref().filter(|path| is_part_of_a_mesh(path)) else {
        let row = |(number, portal): (usize, &Portal)| {
            let [front, back] = portal.leaves;
            row! { portal: number, front: front, back: back, area: portal.area() }
                .with_point("", &portal.middle())
                .with_point("n", &portal.normal.into())
        };
        return level.answer("portal,front,back,area,x,y,z,nx,ny,nz", console, |tree| {
            tree.portals().iter().enumerate().map(row).collect()
        });
    };
    if !has_extension(path, "obj") {
        return Err(refused_at(path, "portals are written as .obj or as a table"));
    }
    let destination = Destination::for_mesh(Some(path), &[&level.mesh])?;
    let portals = level.tree(console)?.portals();
    destination.write(&mut |out| {
        let mut vertices = 1..;
        for (number, Portal { corners, .. }) in portals.iter().enumerate() {
            let points: String = obj_records(corners, &[], 0).collect();
            let ring: String =
                vertices.by_ref().take(corners.len()).map(|k: usize| format!(" {k}")).collect();
            writeln!(out, "o portal_{number}\n{points}f{ring}")?;
        }
        Ok(())
    })
}

impl PvsArgs {
    pub fn run(&self, console: &Console) -> Done {
        let level = &self.level;
        let destination = Destination::open(level.output.as_deref(), &[&level.mesh])?;
        let tree = level.build(Bsp::of_level, &level.mesh, None, console)?;
        let sets = self.budget.all_sets(&tree, &level.mesh, console)?;
        let is_stdout = destination.is_stdout();
        destination.write(&mut |out| Ok(sets.write(out)?))?;

        let (seed, faces) = (tree.options().seed, tree.mesh().face_count());
        let survey = sets.survey(&tree.random_eyes(self.eyes.into(), seed), seed);
        let leaves = tree.empty_leaves().count();
        let pairs: usize =
            tree.empty_leaves().map(|leaf| sets.leaves_seen_from(leaf).count()).sum();
        let (mean, share) = (pairs as f64 / leaves as f64, survey.kept / faces as f64);
        let figures = json!({
            "faces": faces, "empty_leaves": leaves, "mean_leaves_seen": mean, "rough_leaves": sets.rough_leaf_count(),
            "eyes": survey.eyes, "mean_faces_kept": survey.kept, "kept_share": share,
            "mean_faces_seen": survey.seen, "excess": survey.excess(), "missed": survey.missed,
        });
        let [mean, kept, percent, seen, excess] =
            [mean, survey.kept, 100.0 * share, survey.seen, survey.excess()]
                .map(|figure| significant(figure, 3));
        let mut text = format!("{leaves} empty leaves, each of which may see {mean} on average");
        if survey.eyes > 0 {
            text += &format!(
                "\n{} random eyes keep {kept} of the {faces} faces on average ({percent}%)\n\
                 their rays meet {seen}, so the excess is a factor of {excess}; {} that they meet \
                 were left out",
                survey.eyes, survey.missed
            );
        } else if self.eyes > 0 {
            text += "\nno eye was tried, as the mesh's box has next to no empty space";
        }
        console.summarise(is_stdout, figures, text)
    }
}

impl VisibleArgs {
    pub fn run(&self, console: &Console) -> Done {
        let (level, eye) = (&self.level, &self.eye);
        let inputs: Vec<&Path> = [&*level.mesh].into_iter().chain(self.pvs.as_deref()).collect();
        let destination = Destination::open(level.output.as_deref(), &inputs)?;
        let tree = level.tree(console)?;
        let sets = match &self.pvs {
            Some(path) => VisibleSets::load(path, &tree)?,
            None => VisibleSets::on_demand(&tree, &self.budget.options()),
        };
        console.tell(sets.eye_notice(eye));
        if self.fragments {
            let rows = fragment_rows(&sets.fragments_seen_from(eye));
            return destination.write_rows(FRAGMENT_COLUMNS, rows, console);
        }
        let rows = sets.faces_seen_from(eye).into_iter().map(|face| row! { face: face.0 });
        destination.write_rows("face", rows, console)
    }
}

impl LevelArgs {
    pub fn is_given(&self) -> bool {
        self.portals || self.eye.is_some() || self.budget.budget.is_some()
    }

    pub fn page(
        &self,
        (path, mesh): (&Path, &Mesh),
        seed: u64,
        up: Option<&str>,
        console: &Console,
    ) -> Result<String, Failure> {
        let tree = Bsp::of_level(mesh, &BspOptions::default().with_seed(seed))
            .map_err(solid_failure(path))?;
        note_thin_walls(mesh, path, console);
        let sets = self.budget.all_sets(&tree, path, console)?;
        Ok(level_page(stem(path), &sets, self.eye, up))
    }
}

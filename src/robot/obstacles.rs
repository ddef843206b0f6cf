//! A scene's bodies as a robot's obstacles.

use super::Link;
use crate::scene::Playback;

impl Playback {
    /// The bodies of a scene file that has one frame, for
    /// [`Robot::add_obstacles`](crate::Robot::add_obstacles). It is None if they move.
    pub fn into_obstacles(mut self) -> Option<Vec<Link>> {
        self.advance();
        if self.advance().is_some() {
            return None;
        }
        let (scene, mut links) = (self.scene(), Vec::<Link>::new());
        let shape =
            |body| Some((self.name(body)?, scene.model(body).ok()?, scene.pose(body).ok()?));
        for (name, model, pose) in scene.bodies().filter_map(shape) {
            let link = links.pop_if(|last| last.name == name).unwrap_or_else(|| Link::new(name));
            links.push(link.with_shape(model.clone(), pose));
        }
        Some(links)
    }
}

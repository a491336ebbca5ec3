//! Loads classes, and resolves fields and methods as the JVM does.

use std::rc::Rc;

use noak::AccessFlags;

use super::refusals::{REBUILD, member_name};
use super::{Lowered, Lowering, Stop};
use crate::class::descriptor::{JavaType, source_name};
use crate::class::{Class, Declaration, Unreadable};
use crate::contract::{Member, Name};
use crate::limits;

pub const OBJECT: &str = "java/lang/Object";

#[derive(Clone)]
pub struct Method {
    pub class: Rc<Class>,
    pub index: usize,
}

impl Method {
    pub fn declaration(&self) -> &Declaration {
        &self.class.methods[self.index]
    }

    pub fn is(&self, flags: AccessFlags) -> bool {
        self.declaration().flags.intersects(flags)
    }

    fn find(class: &Rc<Class>, wanted: &Member) -> Option<Self> {
        class.methods.iter().position(|it| it.matches(wanted)).map(|index| Self { class: class.clone(), index })
    }

    fn package(&self) -> &str {
        self.class.name.rsplit_once('/').map_or("", |(package, _)| package)
    }
}

impl Lowering<'_> {
    pub(super) fn class(&mut self, name: &Name) -> Lowered<Rc<Class>> {
        if !self.classes.contains_key(name) {
            if self.classes.len() == limits::CLASSES {
                return Err(self.past_limit(format!("The kernel uses more than {} classes", limits::CLASSES)));
            }
            let class = match self.host.class(name)? {
                Ok(bytes) => Ok(Rc::new(self.parse(name, bytes)?)),
                Err(why) => Err(why),
            };
            self.classes.insert(name.clone(), class);
        }
        let class = self.classes[name].clone().map_err(|why| {
            self.refuse(
                format!("The class file of {} cannot be read: {why}", source_name(name)),
                "Keep a kernel's code in classes whose loader gives their class files as resources",
            )
        })?;
        self.spend(1 + (class.methods.len() + class.fields.len()) / 32)?;
        Ok(class)
    }

    fn parse(&mut self, name: &str, bytes: Vec<u8>) -> Lowered<Class> {
        let file = format!("The class file of {}", source_name(name));
        if bytes.len() > limits::CLASS_BYTES {
            return Err(self.past_limit(format!("{file} has more than {} bytes", limits::CLASS_BYTES)));
        }
        self.spend(bytes.len() / 16)?;
        match Class::parse(bytes) {
            Ok(class) if *class.name == *name => Ok(class),
            Ok(class) => Err(self.abandon(format!("{file} holds {}", source_name(&class.name)), REBUILD)),
            Err(Unreadable::Damaged(why) | Unreadable::Unsupported(why)) => {
                Err(self.abandon(format!("{file} is damaged: {why}"), REBUILD))
            }
        }
    }

    /// The class and its superclasses, without `Object`.
    pub(super) fn lineage(&mut self, name: &Name) -> Lowered<Vec<Rc<Class>>> {
        let mut lineage = Vec::new();
        let mut next = Some(name.clone());
        while let Some(name) = next.filter(|name| &**name != OBJECT && !name.starts_with('[')) {
            let class = self.class(&name)?;
            next = class.parent.clone();
            self.add_ancestor(&mut lineage, class)?;
        }
        Ok(lineage)
    }

    /// The lineage, and then every interface.
    fn ancestors(&mut self, name: &Name) -> Lowered<Vec<Rc<Class>>> {
        let mut ancestors = self.lineage(name)?;
        let mut at = 0;
        while let Some(class) = ancestors.get(at).cloned() {
            self.spend(class.interfaces.len() * ancestors.len() / 8)?;
            for interface in &class.interfaces {
                if !ancestors.iter().any(|known| known.name == *interface) {
                    let interface = self.class(interface)?;
                    self.add_ancestor(&mut ancestors, interface)?;
                }
            }
            at += 1;
        }
        Ok(ancestors)
    }

    fn add_ancestor(&mut self, ancestors: &mut Vec<Rc<Class>>, class: Rc<Class>) -> Lowered {
        ancestors.push(class);
        if ancestors.len() > limits::ANCESTORS {
            let name = source_name(&ancestors[0].name);
            return Err(self.abandon(format!("{name} has more than {} supertypes", limits::ANCESTORS), REBUILD));
        }
        Ok(())
    }

    pub(super) fn is_subtype(&mut self, class: &Name, of: &str) -> Lowered<bool> {
        if **class == *of || of == OBJECT {
            return Ok(true);
        }
        match (class.strip_prefix('['), of.strip_prefix('[')) {
            (Some(ours), Some(theirs)) => match (JavaType::parse(ours), JavaType::parse(theirs)) {
                (Some(JavaType::Reference(ours)), Some(JavaType::Reference(theirs))) => {
                    self.deeper(|this| this.is_subtype(&ours, &theirs))
                }
                _ => Ok(false),
            },
            (Some(_), None) => Ok(matches!(of, "java/lang/Cloneable" | "java/io/Serializable")),
            (None, Some(_)) => Ok(false),
            (None, None) => Ok(self.ancestors(class)?.iter().any(|ancestor| *ancestor.name == *of)),
        }
    }

    /// The field as its own class declares it, and its flags.
    pub(super) fn resolve_field(&mut self, field: &Member) -> Lowered<(Member, AccessFlags)> {
        let find = |class: &Rc<Class>| {
            class.fields.iter().find(|it| it.matches(field)).map(|it| (it.member.clone(), it.flags))
        };
        match find(&self.class(&field.class)?) {
            Some(found) => Ok(found),
            None => self.ancestors(&field.class)?.iter().find_map(find).ok_or_else(|| self.missing(field)),
        }
    }

    pub(super) fn instance_fields(&mut self, class: &Name) -> Lowered<Vec<Member>> {
        let lineage = self.lineage(class)?;
        Ok(lineage.iter().flat_map(|it| &it.fields).filter(|it| !it.is_static()).map(|it| it.member.clone()).collect())
    }

    /// The method that a static or special call names.
    pub(super) fn resolve_method(&mut self, method: &Member) -> Lowered<Method> {
        match Method::find(&self.class(&method.class)?, method) {
            Some(found) => Ok(found),
            None => self.inherited(&method.class, method, &|_| true)?.ok_or_else(|| self.missing(method)),
        }
    }

    /// The method that a virtual call runs on an object of this class, which may be abstract.
    pub(super) fn select_method(&mut self, class: &Name, method: &Member) -> Lowered<Option<Method>> {
        let named = self.lineage(&method.class)?.iter().find_map(|class| Method::find(class, method));
        if named.as_ref().is_some_and(|named| named.is(AccessFlags::PRIVATE)) {
            return Ok(named);
        }
        // A method of a package is overridden from outside only by way of a wider one in that package.
        let is_open = |method: &Method| method.is(AccessFlags::PUBLIC | AccessFlags::PROTECTED);
        let mut confined = named.filter(|named| !is_open(named));
        if let Some(named) = &confined
            && (self.lineage(class)?.iter().filter_map(|class| Method::find(class, method)))
                .any(|it| is_open(&it) && it.package() == named.package())
        {
            confined = None;
        }
        self.inherited(class, method, &|it| {
            !it.is(AccessFlags::PRIVATE | AccessFlags::STATIC)
                && confined.as_ref().is_none_or(|named| named.package() == it.package())
        })
    }

    fn inherited(&mut self, class: &Name, wanted: &Member, fits: &dyn Fn(&Method) -> bool) -> Lowered<Option<Method>> {
        let find = |class: &Rc<Class>| Method::find(class, wanted).filter(fits);
        if let Some(found) = self.lineage(class)?.iter().find_map(find) {
            return Ok(Some(found));
        }
        let candidates: Vec<_> = self.ancestors(class)?.iter().filter_map(find).collect();
        let mut most_specific = Vec::new();
        for candidate in &candidates {
            let mut overridden = false;
            for other in candidates.iter().filter(|other| other.class.name != candidate.class.name) {
                overridden |= self.is_subtype(&other.class.name, &candidate.class.name)?;
            }
            most_specific.extend((!overridden).then(|| candidate.clone()));
        }
        match most_specific.into_iter().min_by_key(|method| method.is(AccessFlags::ABSTRACT)) {
            None => Ok(find(&self.class(&OBJECT.into())?)),
            found => Ok(found),
        }
    }

    pub(super) fn missing(&mut self, member: &Member) -> Stop {
        self.refuse(
            format!("{} is not in the class file, with the descriptor {}", member_name(member), member.descriptor),
            "Restart the program if its class files changed, and exclude this class from agents that add members",
        )
    }
}

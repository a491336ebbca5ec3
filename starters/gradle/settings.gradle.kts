pluginManagement {
    repositories {
        mavenCentral()
    }
}

rootProject.name = "loans"

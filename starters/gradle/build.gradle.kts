import org.jetbrains.kotlin.gradle.dsl.JvmTarget

plugins {
    kotlin("jvm") version "2.3.0"
}

repositories {
    // For a Ferrule that was installed from a clone.
    mavenLocal { content { includeGroup("io.ferrule") } }
    mavenCentral()
}

val ferruleVersion = "0.2.0"
val cudaPlatform = when {
    System.getProperty("os.name").startsWith("Windows") -> "windows-x86_64"
    System.getProperty("os.arch") == "aarch64" -> "linux-arm64"
    else -> "linux-x86_64"
}

dependencies {
    implementation("io.ferrule:ferrule:$ferruleVersion")
    testImplementation(kotlin("test"))
    testRuntimeOnly("io.ferrule:ferrule-sim:$ferruleVersion")
    // NVRTC, NVIDIA's compiler. Only the tests need it.
    testRuntimeOnly("org.bytedeco:cuda-redist:12.9-9.10-1.5.12:$cudaPlatform") { isTransitive = false }
}

kotlin.compilerOptions.jvmTarget = JvmTarget.JVM_17
java.targetCompatibility = JavaVersion.VERSION_17

// The tests run on the simulator, and record each program that they compile.
tasks.test {
    val recordings = layout.buildDirectory.dir("recordings").get().asFile
    useJUnitPlatform()
    jvmArgs("--enable-native-access=ALL-UNNAMED")
    // As in production, since an assert in a kernel is part of its program.
    enableAssertions = false
    systemProperty("ferrule.driver", "sim")
    systemProperty("ferrule.record", recordings.relativeTo(workingDir))
    outputs.dir(recordings)
    // Keeps the recordings of earlier code out of the jar.
    doFirst { recordings.deleteRecursively() }
}

val fatJar = tasks.register<Jar>("fatJar") {
    archiveClassifier = "all"
    manifest.attributes("Main-Class" to "com.example.LoansKt", "Enable-Native-Access" to "ALL-UNNAMED")
    dependsOn(tasks.test)
    from(sourceSets.main.get().output, layout.buildDirectory.dir("recordings"))
    from(configurations.runtimeClasspath.map { jars -> jars.map(::zipTree) })
    duplicatesStrategy = DuplicatesStrategy.EXCLUDE
}

tasks.assemble {
    dependsOn(fatJar)
}

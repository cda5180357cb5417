import { check, type Finding } from '../finding.ts';
import type { Folder } from '../folder.ts';

const BUILD_TOOLS = [
  {
    manifests: ['pom.xml'],
    program: 'mvn',
    // Not `install`, which would put unchecked work in the user's ~/.m2, nor `verify`, which often signs.
    args: '--batch-mode test',
    wrapper: { script: 'mvnw', onWindows: 'mvnw.cmd', needs: '.mvn/wrapper/maven-wrapper.properties' },
  },
  {
    manifests: ['build.gradle.kts', 'build.gradle', 'settings.gradle.kts', 'settings.gradle'],
    program: 'gradle',
    // A daemon would outlive the check, and be shared with the user's own builds.
    args: '--no-daemon --console=plain test',
    wrapper: { script: 'gradlew', onWindows: 'gradlew.bat', needs: 'gradle/wrapper/gradle-wrapper.jar' },
  },
];

type Wrapper = (typeof BUILD_TOOLS)[number]['wrapper'];

/** The project's wrapper script and the way to call it, if all that it needs is committed. */
function findWrapper({ upwards, has, isExecutable }: Folder, { script, onWindows, needs }: Wrapper) {
  const name = process.platform === 'win32' ? onWindows : script;
  const path = upwards(name).find((each) => has(each.replace(name, needs)));
  if (!path) return undefined;
  if (process.platform === 'win32') return { path, call: `.\\${path.replaceAll('/', '\\')}` };
  const relative = path === name ? `./${path}` : path;
  return { path, call: isExecutable(path) ? relative : `sh ${relative}` };
}

/** Maven or Gradle. A project that has both builds the same code with each, so Maven's check is enough. */
export function java(folder: Folder): Finding[] {
  for (const { manifests, program, args, wrapper } of BUILD_TOOLS) {
    const manifest = manifests.find(folder.has);
    if (!manifest) continue;
    const own = findWrapper(folder, wrapper);
    if (own) return [check(`${own.call} ${args}`, `${manifest}, and the wrapper ${own.path}`)];
    return [check(`${program} ${args}`, manifest)];
  }
  return [];
}

import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';

/** Packs a folder as it is. npm takes a tarball that is not compressed, whatever its top folder is called. */
async function tarballOf(dir: string): Promise<Buffer> {
  const args = ['-c', `--exclude=${basename(dir)}/node_modules`, '-C', dirname(dir), basename(dir)];
  return (await promisify(execFile)('tar', args, { encoding: 'buffer', maxBuffer: 2 ** 28 })).stdout;
}

/** Serves these package folders as an npm registry on loopback, and points the world's npm at it. */
export async function serveRegistry(world, dirs: string[]) {
  const packages = dirs.map((dir) => ({ dir, manifest: JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8')) }));
  /** A download waits for `held`. While `down` is set, every request fails. */
  const registry = { downloads: [], held: undefined, down: false };
  const server = createServer(async (request, response) => {
    const path = decodeURIComponent(request.url).slice(1);
    if (registry.down) return response.writeHead(503).end();
    const wanted = packages[/^tarballs\/(\d+)/.exec(path)?.[1]];
    if (wanted) {
      registry.downloads.push(wanted.manifest.name);
      await registry.held;
      return response.end(await tarballOf(wanted.dir));
    }
    const versions = packages.flatMap(({ manifest }, i) =>
      manifest.name === path
        ? [[manifest.version, { ...manifest, dist: { tarball: `${url}/tarballs/${i}.tgz` } }]]
        : [],
    );
    response.writeHead(versions.length > 0 ? 200 : 404, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ name: path, versions: Object.fromEntries(versions) }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(() => server.close().closeAllConnections());
  Object.assign(world.env, { npm_config_registry: url, npm_config_fetch_retries: '0' });
  return registry;
}

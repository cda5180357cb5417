import { existsSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.mjs';

/** Unit tests import the build, as the command does, so that V8's counts of both add up. */
const built = {
  name: 'built',
  enforce: 'pre',
  async resolveId(source, importer) {
    const file = (await this.resolve(source, importer))?.id.replace(/\/src\/(.+)\.tsx?$/, '/dist/$1.js');
    return file?.startsWith(`${process.cwd()}/dist/`) && existsSync(file) ? file : null;
  },
};

export default defineConfig({
  plugins: [built],
  test: { ...usual.test, setupFiles: 'test/coverage/flush.mjs', server: { deps: { external: [/\/dist\//] } } },
});

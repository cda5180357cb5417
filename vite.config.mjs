import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import tailwind from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

const api = { target: `http://127.0.0.1:${process.env.PORT || 3001}`, ws: true };

const compress = {
  name: 'compress',
  writeBundle({ dir }) {
    for (const file of readdirSync(`${dir}/assets`)) {
      writeFileSync(`${dir}/assets/${file}.gz`, gzipSync(readFileSync(`${dir}/assets/${file}`), { level: 9 }));
    }
  },
};

export default defineConfig({
  root: 'src/web',
  plugins: [react(), tailwind(), compress],
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    license: { fileName: 'LICENSES.md' },
  },
  server: { proxy: { '/api': api, '/ws': api } },
});

import tailwindcss from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

const api = `http://127.0.0.1:${process.env.PORT ?? 8080}`;

export default defineConfig({
  plugins: [react(), tailwindcss()],
  resolve: {
    tsconfigPaths: true,
    // Prisma's studio brings older versions, which would leave each Radix part a copy of its own.
    // package.json names the current ones for this.
    dedupe: ['slot', 'primitive', 'compose-refs', 'use-controllable-state'].map(
      (name) => `@radix-ui/react-${name}`,
    ),
  },
  build: {
    outDir: '../../dist/console',
    emptyOutDir: true,
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
  },
  // For `npm run console`, beside `npm start`.
  server: { proxy: { '^/(api|v1|openai|oauth|frames)/': { target: api, changeOrigin: false } } },
});

import { cp } from 'node:fs/promises';

/** PDF.js reads its character maps from disk. */
export default () => cp('node_modules/pdfjs-dist/cmaps', 'dist/cmaps', { recursive: true });

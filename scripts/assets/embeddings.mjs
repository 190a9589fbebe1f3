import { cp } from 'node:fs/promises';

/** ONNX Runtime loads its WebAssembly, and the script that starts its threads, from disk. */
export default async () => {
  for (const file of ['ort-wasm-simd-threaded.wasm', 'ort-wasm-simd-threaded.mjs'])
    await cp(`node_modules/onnxruntime-web/dist/${file}`, `dist/onnx/${file}`);
};

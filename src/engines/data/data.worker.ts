import { serveWorker } from '../worker-serve.js';
import { dataWorkerApi } from './worker-api.js';

serveWorker(dataWorkerApi);

# COCO annotations and a result list, with thresholds per class.
name: faster-rcnn-r50
data:
  ground_truth: ../datasets/coco/annotations/instances_val2017.json
  predictions: ../work_dirs/results.bbox.json
  images: ../datasets/coco/val2017
matching:
  iou: 0.5
  confidence: best_f1
  per_class:
    person: {iou: 0.6, confidence: 0.4}
    bottle: {iou: dense_small}

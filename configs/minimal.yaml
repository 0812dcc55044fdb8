# The least that a run needs. Paths start from this file's folder.
data:
  ground_truth: ../datasets/site/data.yaml
  predictions: ../runs/detect/val/labels # from `yolo val save_txt=True save_conf=True`

# A video with MOTChallenge labels. The report gains a timeline.
data:
  ground_truth: ../gate-camera/gt/gt.txt
  predictions: ../gate-camera/det/det.txt
  images: ../gate-camera/clip.mp4
overlays: errors

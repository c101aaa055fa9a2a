<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-noisescope">
    <comment>Noisescope workspace</comment>
    <icon name="noisescope"/>
    <glob pattern="*.noisescope"/>
  </mime-type>
</mime-info>
